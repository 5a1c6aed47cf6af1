// Reads the manual's pages, and the commands that they show.
import { readdirSync, readFileSync } from "node:fs";
import { parse } from "unbash";
import { createProgram } from "../../src/cli/program.ts";
import { PROJECT } from "./sandbox.mjs";

const FENCE = /^ *```(\w*)\n(.*?)^ *```$/gms;

export const MANUAL = [
  ...["README.md", "CHANGELOG.md", "CONTRIBUTING.md", "SECURITY.md", "bench/README.md"],
  ...["docs", "examples"].flatMap((folder) =>
    readdirSync(`${PROJECT}/${folder}`, { recursive: true }).map((path) => `${folder}/${path}`),
  ),
];
export const PAGES = MANUAL.filter((path) => path.endsWith(".md"));

export const textOf = (page) => readFileSync(`${PROJECT}/${page}`, "utf8");

export const proseOf = (page) => textOf(page).replace(FENCE, "");

export function blocksOf(page) {
  return [...textOf(page).matchAll(FENCE)].map(([, language, text]) => ({ language, text }));
}

/** What a reader would type, a block at a time. */
export function scriptsOf(page) {
  return blocksOf(page).flatMap(({ language, text }) => {
    if (language === "console") return [text.match(/(?<=^\$ ).*/gm)?.join("\n") ?? ""];
    return ["sh", "bash", "shell"].includes(language) ? [text] : [];
  });
}

/** The arguments of each `tether` in a script, wherever it stands. */
export function tetherCalls(script) {
  const tree = parse(script);
  if (tree.errors?.length) throw new Error(`${tree.errors[0].message}, in: ${script}`);
  const calls = [];
  // The tree's lazy parts are reached only through its `toJSON`.
  JSON.stringify(tree, (_, node) => {
    if (node?.type === "Command" && node.name?.value === "tether")
      calls.push(node.suffix.filter(({ type }) => type === "Word").map(({ value }) => value));
    return node;
  });
  return calls;
}

export const everyCommand = (command) => [command, ...command.commands.flatMap(everyCommand)];

export const pathOf = (command) => (command.parent ? [...pathOf(command.parent), command.name()] : []);

/** Gives the arguments to the real program, with its actions taken out. */
export async function parseOnly(args) {
  const program = await createProgram(args[0]);
  const outcome = { printed: "" };
  const print = (text) => {
    outcome.printed += text;
  };
  for (const command of everyCommand(program)) {
    command.exitOverride().configureOutput({ writeOut: print, writeErr: print, outputError: print });
    if (command.commands.length === 0) command.action(() => Object.assign(outcome, { ran: pathOf(command) }));
  }
  try {
    program.parse(args, { from: "user" });
  } catch (error) {
    if (error.exitCode !== 0) outcome.error = error.code ?? error.message;
  }
  return outcome;
}
