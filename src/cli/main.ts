// The entry of every command but a `wrap` without options, which passthrough.ts or wrap-agent.ts runs.
import { fail } from "./failure.ts";
import { createProgram } from "./program.ts";

const args = process.argv.slice(2);

process.on("uncaughtException", fail);
createProgram(args[0])
  .then((program) => program.parseAsync(args, { from: "user" }))
  .catch(fail);
