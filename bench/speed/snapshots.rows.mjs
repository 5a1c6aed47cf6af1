// What a call that changes nothing pays for its snapshot, beside `git status` in the same tree.
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { promisify } from "node:util";
import { letCheckoutsAge, timed } from "./master-ground.mjs";
import { Agent, expectVerdict, joinMaster } from "./master-line.mjs";
import { mediansOf, ratioRow, withMaster } from "./side-by-side.mjs";

export const name = "snapshots";

const FILES_TO_A_FOLDER = 100;
/** Half of them changed, and half new. */
const UNCOMMITTED = 20;

export async function measure({ quick }) {
  const rows = [];
  for (const count of quick ? [1000] : [1000, 100_000]) rows.push(...(await measureAt(count, quick)));
  return rows;
}

function measureAt(count, quick) {
  const pathOf = (index) => `d${Math.floor(index / FILES_TO_A_FOLDER)}/f${index}.txt`;
  const files = Object.fromEntries(
    Array.from({ length: count }, (_, index) => [pathOf(index), `${index}\n`]),
  );
  return withMaster({ files }, async (sandbox) => {
    await letCheckoutsAge(sandbox, [sandbox.repo]);
    for (let index = 0; index < UNCOMMITTED / 2; index++)
      for (const path of [pathOf(index), `new${index}.txt`]) sandbox.write(path, `Uncommitted ${path}\n`);
    // A file that has only just been written is read again at every look.
    await letCheckoutsAge(sandbox, []);
    const line = await joinMaster(sandbox);
    const agent = new Agent(
      line,
      { worktree: sandbox.repo, branch: "main" },
      { summary: "Test", steps: [], changes: [] },
    );
    expectVerdict(await agent.verdict(), "continue");
    const { claimant, context } = agent.submission;

    async function call() {
      const change = { call: randomUUID(), edits: [], discards: [], unseenIn: [sandbox.repo] };
      expectVerdict(await agent.verdict(change), "continue");
      const report = { intent: agent.id, writes: [], over: [change.call], branch: "main", context };
      return {
        before: await timed(() =>
          line.verdict("begin", { claimant, change, command: ":", planned: [], context }),
        ),
        after: await timed(() => line.verdict("changed", report)),
      };
    }
    const { before, after, status } = await mediansOf(
      {
        before: async () => (await call()).before,
        after: async () => (await call()).after,
        status: () =>
          timed(() => promisify(execFile)("git", ["status"], { cwd: sandbox.repo, env: sandbox.env })),
      },
      quick || count > 1000 ? 15 : 100,
    );
    const row = (what, value, target) =>
      ratioRow(
        `${what}, ${count.toLocaleString("en-US")} files, p50`,
        value,
        "ms",
        "`git status`",
        status,
        target,
      );
    return [
      row("The snapshot before a command", before, { atMost: 1.2 }),
      row("The comparison after it", after, {}),
    ];
  });
}
