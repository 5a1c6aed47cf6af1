// What the lines of `tether shell-init` run for each alias or function that has an agent's name.
import { readFileSync } from "node:fs";
import type { Command } from "commander";
import { writeFully } from "../../system/stdio.ts";
import { type Definition, guardDefinition } from "../shell-init/definitions.ts";
import { GUARD_COMMAND } from "../shell-init/scripts.ts";

export function declare(program: Command): void {
  // The definition comes down a pipe: it may hold a key, and other users can read a command line.
  program
    .command(`${GUARD_COMMAND} <kind> <name>`, { hidden: true })
    .action(
      (kind: Definition["kind"], name: string) =>
        void writeFully(1, guardDefinition({ kind, name, text: readFileSync(0, "utf8") })),
    );
}
