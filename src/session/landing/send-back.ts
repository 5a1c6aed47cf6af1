// Hands a branch that the queue has rejected to its agent: the base goes into its tree, and it is told what went wrong.
import type { Entry } from "../../landing/queue/entry.ts";
import { plansOf } from "../../landing/queue/messages.ts";
import { describeOthers } from "../../landing/queue/others.ts";
import type { Queue } from "../../landing/queue/queue.ts";
import { AutoSync } from "../admission/auto-sync.ts";
import type { AdmissionParts } from "../admission/parts.ts";
import type { GateSchedule } from "../gate-schedule.ts";
import type { WorktreeSession } from "../worktree-session.ts";
import { describeRejectionToAgent } from "./messages.ts";

export class SendBack {
  private readonly parts: AdmissionParts;
  private readonly main: WorktreeSession;
  private readonly gates: GateSchedule;
  private readonly syncs: AutoSync[] = [];

  constructor(parts: AdmissionParts, main: WorktreeSession, gates: GateSchedule) {
    this.parts = parts;
    this.main = main;
    this.gates = gates;
  }

  /** Returns the words for the agent. If the tree cannot be synced it could mend nothing, and `whyNot` is for the user. */
  async prepare(queue: Queue, entry: Entry): Promise<{ account: string } | { whyNot: string }> {
    const { parts, main } = this;
    const [others, plans] = await Promise.all([
      describeOthers(queue, entry),
      plansOf(parts.master, entry.intents),
    ]);
    const sync = new AutoSync(main.intents.current?.id ?? parts.session, parts);
    const target = { worktree: parts.workspace.worktree, branch: entry.branch };
    const plan = main.plans.current?.[0] ?? plans.at(-1);
    const whyNot = await sync.bringInBase(target, entry.terms.baseBranch, {
      own: plan?.summary ?? `the work on ${entry.branch}`,
      theirs: others,
    });
    if (whyNot) return { whyNot };

    this.syncs.push(sync);
    this.gates.noteChange();
    // The mending is a part of the work that was planned, perhaps by an earlier session.
    if (plan && !main.hasPlan) main.admission.borrowPlans([plan]);
    return { account: describeRejectionToAgent(entry, others, sync.reports[0]) };
  }

  unresolvedConflicts(): string[] {
    return this.syncs.flatMap((sync) => sync.unresolved());
  }
}
