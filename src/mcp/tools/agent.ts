// The tools that delegate to tether's own agent. A caller gives it words and nothing else: its folder, model, gates and
// widest sandbox are the user's, and it never lands, fetches or spawns.
import * as z from "zod";
import { ExitCode, TetherError } from "../../core/errors.ts";
import { type Records, topOf, withRecords } from "../../harness/records.ts";
import { nameForSession } from "../../harness/session-names.ts";
import { landsItsWork, policyOf, rootSpecOf, runSpecsOf } from "../../harness/spec.ts";
import type { SessionRecord } from "../../store/record.ts";
import type { SandboxPolicy } from "../../system/sandbox/policy.ts";
import { id, limit, type Tool, text, tool } from "../tool.ts";

/** Agents give up on a tool after as little as a minute. */
const LONGEST_WAIT_SECONDS = 50;
const OUTCOMES_OF_WAITING = [
  ExitCode.waitingForInput,
  ExitCode.gatesFailed,
  ExitCode.conflict,
  ExitCode.sessionFailed,
  ExitCode.waitTimedOut,
];

const session = id("A session's id or branch, from run or list");

export const AGENT_TOOLS: Record<string, Tool> = {
  run: tool({
    description:
      "Start tether's own agent on a goal, in the background, in this folder and in a sandbox. It calls the user's " +
      "model, and knows nothing of this conversation. Returns the session's id, for wait.",
    input: {
      goal: text("All that it needs to know of what is to be done"),
      read_only: z.boolean().default(false).describe("Let it change nothing, as for a review or a question"),
    },
    isReadOnly: false,
    call: ({ goal, read_only }, { tether, widest, model }) =>
      tether([
        ...["run", "--headless", `--sandbox=${read_only ? "read-only" : widest.mode}`],
        ...(widest.network ? [] : ["--no-network"]),
        ...(model === undefined ? [] : [`--model=${model}`]),
        ...["--", goal],
      ]),
  }),
  wait: tool({
    description:
      "Wait until a session ends or asks a question, and return its result, question or failure. If it is still " +
      "running when the time is up, call again.",
    input: {
      id: session,
      seconds: z.number().min(0).max(LONGEST_WAIT_SECONDS).default(LONGEST_WAIT_SECONDS),
    },
    isReadOnly: true,
    call: ({ id, seconds }, { tether }) =>
      tether(["wait", `--timeout=${seconds.toFixed(3)}`, "--", id], OUTCOMES_OF_WAITING),
  }),
  send: tool({
    description: "Answer, correct or resume a session of tether's own agent. It goes on in the background.",
    input: { id: session, text: text("The message") },
    isReadOnly: false,
    async call({ id, text }, { tether, widest, addresseeOf }) {
      const addressee = await withRecords(process.cwd(), async (records) =>
        requireWithinReach(records, await addresseeOf(records, id), widest),
      );
      return tether(["send", "--headless", "--", addressee, text]);
    },
  }),
  read: tool({
    description: "Show a session's steps and how it stands. The middle of a long record is cut.",
    input: {
      id: session,
      full: z.boolean().default(false).describe("Give every line of each input and output"),
    },
    isReadOnly: true,
    call: ({ id, full }, { tether }) => tether(["read", ...(full ? ["--full"] : []), "--", id]),
  }),
  list: tool({
    description: "List the sessions of all agents in this repository, the newest first.",
    input: { limit: limit(20) },
    isReadOnly: true,
    call: ({ limit }, { tether }) => tether(["list", `--limit=${limit}`]),
  }),
  stats: tool({
    description: "Sum up the runs by model, with their friction, holds and landings.",
    input: {
      model: id("Only runs on this model").optional(),
      skill: id("Only runs with this skill").optional(),
    },
    isReadOnly: true,
    call: (filters, { tether }) =>
      tether(["stats", ...Object.entries(filters).map(([name, value]) => `--${name}=${value}`)]),
  }),
};

/**
 * Returns a session's whole id, if the caller could have started one like it. Whoever speaks to a session can make it
 * do anything that it may do.
 */
function requireWithinReach(records: Records, addressee: SessionRecord, widest: SandboxPolicy): string {
  const root = topOf(records, addressee);
  // The command refuses it, and says why.
  if (root.kind === "wrap") return addressee.id;
  const reason = [
    landsItsWork(root) && "lands its work",
    rootSpecOf(root).resultFile && "writes its result to a file of the user's",
    runSpecsOf(root).some(({ webAllow }) => webAllow?.length) && "may fetch from the web",
    runSpecsOf(root).some(({ subagents }) => subagents) && "may spawn subagents",
    root.worktree !== records.workspace.worktree && "works in another worktree",
    runSpecsOf(root).some((spec) => !widest.allows(policyOf(spec))) &&
      `has a wider sandbox than this server gives (${widest.mode}, ${widest.network ? "with" : "no"} network)`,
  ].find(Boolean);
  if (!reason) return addressee.id;
  const short = nameForSession(records, root);
  throw new TetherError(
    `nothing was sent, as ${short} ${reason}. Only the user can, with \`tether send ${short} TEXT\`.`,
  );
}
