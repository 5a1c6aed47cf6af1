import { join } from "node:path";
import pino from "pino";
import { findPlanOverlaps } from "../../../src/intents/verdicts/plan-overlaps.ts";
import { openRegistry } from "../../../src/registry/open-registry.ts";

export const silentLog = pino({ enabled: false });

/** A real registry that closes with the sandbox. A plan may be given as its summary. */
export function registryIn(sandbox, stateFolder = join(sandbox.root, "state")) {
  const registry = openRegistry({ stateFolder }, silentLog);
  sandbox.onClose(registry.close);

  function contextOf({ worktree = sandbox.repo, ...rest } = {}) {
    return { worktree, cwd: worktree, editsAreSeen: true, sharedFiles: [], concepts: [], ...rest };
  }

  function read(plan, context) {
    const fields = typeof plan === "string" ? { summary: plan } : plan;
    return registry.read({ summary: "Work", steps: [], ...fields }, contextOf(context));
  }

  async function overlaps(mine, theirs, context) {
    const readings = await Promise.all([read(mine, context), read(theirs, context)]);
    return findPlanOverlaps(...readings.map(({ claims, gist }) => ({ claims, gists: [gist] })));
  }

  return { ...registry, read, overlaps, concepts: (context) => registry.concepts(contextOf(context)) };
}
