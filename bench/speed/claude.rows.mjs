// The real Claude Code, making edits as fast as a model that answers at once can ask for them.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { guardHooks } from "../../src/profiles/claude/guard-settings.ts";
import { serveHooks } from "../../src/shim/hooks/endpoint.ts";
import { call, say, statePlan } from "../../test/support/scripted-model.mjs";
import { startProvider } from "../../test/support/scripted-synthesis.ts";
import { mediansOf, ratioRow, withMaster } from "./side-by-side.mjs";

export const name = "claude";

const EDITS = 30;
const FILE = "src/steps.js";
const PROMPT = ["claude", "-p", "Finish every step in src/steps.js", "--permission-mode", "acceptEdits"];
const steps = Array.from({ length: EDITS }, (_, step) => step);
const sourceWith = (state) =>
  steps.map((step) => `function step${step}() {\n  return "${state} ${step}";\n}\n`).join("\n");

/** The guard, the record, memory, synthesis and a gate are on. Synthesis runs after the session, and is not timed. */
export function measure({ quick }) {
  const files = { [FILE]: sourceWith("to do"), "tether.yaml": "verify: ['true']\n" };
  return withMaster({ files }, async (sandbox) => {
    const provider = await startProvider(sandbox);
    sandbox.write(join(sandbox.home, ".config/tether/config.yaml"), provider.config);
    const settings = await settingsWithIdleHooks(sandbox);
    const { wrapped, hooked, bare } = await mediansOf(
      {
        wrapped: () =>
          secondsOf(sandbox, ["tether", "wrap", ...PROMPT]).finally(() => synthesisDone(sandbox)),
        hooked: () => secondsOf(sandbox, [...PROMPT, "--settings", settings]),
        bare: () => secondsOf(sandbox, PROMPT),
      },
      quick ? 1 : 7,
    );
    if (provider.requests.length === 0) throw new Error("no session was synthesised");
    const row = (what, seconds, target) => ratioRow(what, seconds, "s", "unwrapped", bare, target);
    return [
      row(`\`claude -p\` making ${EDITS} edits`, wrapped, { atMost: 1.5 }),
      row("The same with no tether, and hooks that do nothing", hooked, {}),
    ];
  });
}

/** The least that any guard costs. */
async function settingsWithIdleHooks(sandbox) {
  const endpoint = await serveHooks(async () => ({}), console);
  sandbox.onClose(endpoint.close);
  return sandbox.write(
    join(sandbox.root, "idle-hooks.json"),
    JSON.stringify({ hooks: guardHooks(endpoint) }),
  );
}

/** Its worker would slow whichever run came next. */
async function synthesisDone(sandbox) {
  const isOpen = ({ state }) => state === "queued" || state === "running";
  while ((await sandbox.json(["jobs"])).some(isOpen)) await sleep(100);
}

async function secondsOf(sandbox, command) {
  const file_path = sandbox.write(FILE, sourceWith("to do"));
  const [first, ...rest] = steps.map((step) =>
    call("Edit", { file_path, old_string: `"to do ${step}"`, new_string: `"done ${step}"` }),
  );
  const plan = statePlan({ summary: "Finish every step", changes: [FILE] });
  const model = await sandbox.model([[call("Read", { file_path })], [plan, first], ...rest, [say("Done.")]]);
  const began = performance.now();
  const env = { ANTHROPIC_BASE_URL: model.url, TETHER_TRUST: "1" };
  const { code, stderr } = await sandbox.start(command, { env }).ended;
  const seconds = (performance.now() - began) / 1000;
  if (code !== 0 || sandbox.read(FILE) !== sourceWith("done"))
    throw new Error(`${command[0]} did not make every edit (status ${code}): ${stderr}`);
  return seconds;
}
