// Names a command without its arguments, so that the same trouble with different files is counted together.
// It is only a label, and there may be thousands to make, so the shell's grammar is not consulted.
import { nameSet } from "../../core/text.ts";

const LOOKED_AT = 400;
const TOOLS_WITH_VERBS = nameSet("edit mem agent");
/** Programs whose next word says what is done: a subcommand, a target or a script. */
const DISPATCHERS = nameSet(`
  npm npx pnpm yarn bun bunx deno node tsx python python3 pip pip3 uv uvx poetry ruby bundle rake php composer
  cargo go make just mvn gradle ./gradlew dotnet swift mix git gh docker kubectl terraform apt apt-get brew
  sh bash tether`);
/** Subcommands whose next word does too: `npm run build`, `python -m pytest`. */
const RUNNERS = nameSet("run exec compose -m");

/** What comes before the program: `-c '`, a comment, `cd app &&`, `set -e;`, `CI=1`, `timeout 60`. */
const PREAMBLE =
  /^(?:[\s("']|-l?c\s|#.*\n|(?:cd|set|export|source)\s[^;&|\n]*(?:&&|[;\n])|\w+=(?:"[^"]*"|'[^']*'|\S*)\s|(?:env|time|sudo|timeout\s+\d\S*)\s)+/;
const END_OF_COMMAND = /[;&|<>()\n]/;
const PLAIN_WORD = /^[\p{L}.@/_][\p{L}\p{N}.@/_:-]*$/u;

/** A command's label, such as `bash npm test`. Empty if there is no command. */
export function commandGroupOf(toolCmd: string): string {
  const [, tool = "", rest = ""] = /^\s*(\S+)\s*(.*)/s.exec(toolCmd.slice(0, LOOKED_AT)) ?? [];
  if (tool === "bash") return `bash ${programOf(rest)}`.trimEnd();
  const verb = TOOLS_WITH_VERBS.has(tool) && /^[a-z]+(?!\S)/.exec(rest)?.[0];
  return verb ? `${tool} ${verb}` : tool;
}

function programOf(script: string): string {
  const [command = ""] = script.replace(PREAMBLE, "").split(END_OF_COMMAND, 1);
  const [program = "", second = "", third = ""] = command.match(/[^\s"']+/g) ?? [];
  if (!DISPATCHERS.has(program)) return program;
  if (RUNNERS.has(second) && PLAIN_WORD.test(third)) return `${program} ${second} ${third}`;
  return PLAIN_WORD.test(second) ? `${program} ${second}` : program;
}
