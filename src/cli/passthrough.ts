// An entry of its own, so that a generic command starts without reading the rest of the program.
import { classify, unguardedAgentIn } from "../profiles/classify.ts";
import { exitLike, startChild } from "../shim/child.ts";
import { type Command, findExecutable } from "../system/executable.ts";
import { fail } from "./failure.ts";

/** Runs a command as if unwrapped. Returns false, with nothing done, if the command is an agent. */
export function passThrough(command: Command): boolean {
  if (classify(command) || unguardedAgentIn(command)) return false;
  process.on("uncaughtException", fail);
  run(command).catch(fail);
  return true;
}

async function run(command: Command): Promise<never> {
  findExecutable(command.file);
  exitLike(await startChild(command, process.env).exited);
}
