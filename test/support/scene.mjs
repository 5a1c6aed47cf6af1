// The scene that the tests check: three agents in worktrees of Fastify 4.20.0.
// A and B plan to change one function, and C another in the same file.
import { join } from "node:path";
import { call, gate, say, statePlan } from "./scripted-model.mjs";

export const FILE = "lib/reply.js";

const ROLES = {
  a: {
    branch: "reject-fractions",
    summary: "Reject status codes that are not whole numbers",
    symbol: "Reply.prototype.code",
    before: "if (isNaN(intValue) || intValue < 100",
    after: "if (!Number.isInteger(intValue) || intValue < 100",
  },
  b: {
    branch: "allow-6xx",
    summary: "Allow status codes up to 699",
    symbol: "Reply.prototype.code",
    before: "intValue > 599",
    after: "intValue > 699",
  },
  c: {
    branch: "trim-content-type",
    summary: "Trim the content type that a reply is given",
    symbol: "Reply.prototype.type",
    before: "this[kReplyHeaders]['content-type'] = type",
    after: "this[kReplyHeaders]['content-type'] = type.trim()",
  },
};

/** Each agent reads, then plans and edits in one message. A keeps working until `aFinishes` is opened. */
export async function castScene(sandbox) {
  const aFinishes = gate();
  const cast = { aFinishes };
  for (const [name, { branch, summary, symbol, before, after }] of Object.entries(ROLES)) {
    const worktree = sandbox.addWorktree(branch);
    const file_path = join(worktree, FILE);
    const read = call("Read", { file_path });
    const edit = call("Edit", { file_path, old_string: before, new_string: after });
    const plan = statePlan({ summary, steps: [`Edit ${symbol}`], changes: [`${FILE}#${symbol}`] });
    const done = [say(`Done: ${summary}.`)];
    const ending =
      name === "a" ? [aFinishes.before(done)] : [({ failed }) => (failed ? [read] : done), [edit], done];
    const model = await sandbox.model([[read], [plan, edit], ...ending]);
    const isIn = (checkout) => sandbox.read(join(checkout, FILE)).includes(after);
    cast[name] = {
      branch,
      summary,
      model,
      options: { cwd: worktree, env: { ANTHROPIC_BASE_URL: model.url } },
      isIn,
      hasEdited: () => isIn(worktree),
    };
  }
  return cast;
}
