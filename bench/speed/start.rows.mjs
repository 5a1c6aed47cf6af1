// From Enter at a shell to the wrapped command's first output.
import { BareTerminal } from "./bare-terminal.mjs";
import { mediansOf, ratioRow, withMaster } from "./side-by-side.mjs";
import { standIn } from "./stand-in.mjs";

export const name = "start";

export function measure({ quick }) {
  return withMaster({ files: { "notes.txt": "one\n" } }, async (sandbox) => {
    const loop = 'stty -echo; echo PROMPT; while read -r line; do eval "$line"; echo PROMPT; done';
    const shell = new BareTerminal(sandbox, ["sh", "-c", loop]);
    await shell.shows(/PROMPT/);
    const timeOf = (line) => async () => {
      const began = performance.now();
      shell.type(`${line}\r`);
      await shell.shows(/READY/);
      const elapsed = performance.now() - began;
      await shell.shows(/PROMPT/);
      return elapsed;
    };
    const { node, generic, agent, planned } = await mediansOf(
      {
        node: timeOf("node -e 0; echo READY"),
        generic: timeOf("tether wrap echo READY"),
        agent: timeOf(`tether wrap ${standIn(sandbox, "echo READY")}`),
        planned: timeOf('tether wrap --plan "Edit notes.txt" echo READY'),
      },
      quick ? 9 : 31,
    );
    const row = (what, ms, atMost) => ratioRow(what, ms, "ms", "`node -e 0`", node, { atMost });
    return [
      row("Start of a generic command", generic, 1.4),
      row("Start of an agent, with a running master", agent, 3),
      row("Start of a command with `--plan`, with a running master", planned, 2.2),
    ];
  });
}
