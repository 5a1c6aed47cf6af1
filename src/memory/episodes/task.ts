// One piece of work within a session, over one or more episodes. It keeps that work's thread.
import { v4 as uuid } from "uuid";
import type { Plan } from "../../intents/plan.ts";
import { EpisodeStore } from "../sqlite/episode-store.ts";
import { ThreadStore } from "../sqlite/thread-store.ts";
import { withPassingCheck } from "../threads/checks.ts";
import { withNewRound, withSaidSince } from "../threads/rounds.ts";
import { continuesThread } from "../threads/same-thread.ts";
import { isOpen } from "../threads/states.ts";
import { newThread, type Thread, withPlan, withRequirement } from "../threads/thread.ts";
import type { ThreadLocation } from "../threads/thread-schema.ts";
import type { MemoryWriter } from "./memory-writer.ts";
import { saysToGoOn, statesRequirement, termsOf } from "./prompts.ts";

const MOST_EARLY_PROMPTS = 3;
const MOST_TERMS = 20_000;

export interface Acceptance extends ThreadLocation {
  intentId: string;
}

export class Task {
  /** The task's thread, known once its first plan has been written. */
  threadId: string | undefined;
  /** The thread that went with its prompts. */
  offered: string | undefined;
  /** Where its plans were accepted. */
  location: ThreadLocation | undefined;
  hasPlan = false;
  readonly terms = new Set<string>();

  private readonly writer: MemoryWriter;
  private readonly sessionId: string;
  /** The prompts from before it had a plan. */
  private prompts: string[] = [];

  constructor(writer: MemoryWriter, sessionId: string) {
    this.writer = writer;
    this.sessionId = sessionId;
  }

  mention(text: string): void {
    if (this.terms.size < MOST_TERMS) for (const term of termsOf(text)) this.terms.add(term);
  }

  require(prompt: string): void {
    if (!this.hasPlan) this.prompts = [...this.prompts, prompt].slice(-MOST_EARLY_PROMPTS);
    else if (statesRequirement(prompt)) this.change((thread) => withRequirement(thread, prompt));
  }

  takePlan(plan: Plan, acceptance: Acceptance, episodeId: string): void {
    const { sessionId } = this;
    const { branch, worktree } = acceptance;
    const now = Date.now();
    const prompts = this.prompts.splice(0);
    this.hasPlan = true;
    this.mention([plan.summary, ...plan.steps, ...(plan.changes ?? [])].join("\n"));
    this.writer.add((database) => {
      const threads = new ThreadStore(database);
      const offered = findOpen(threads, this.offered);
      const earlier =
        findOpen(threads, this.threadId) ??
        (offered && continuesThread(offered, plan, prompts, acceptance) ? offered : undefined);
      // A run whose goal is "finish it" has no approach of its own to put in the place of the thread's.
      const onlyGoesOn = saysToGoOn(plan.summary) && plan.steps.length === 0;
      const taken = onlyGoesOn ? { ...plan, changes: [] } : plan;
      const id = earlier?.id ?? uuid();
      if (!earlier) threads.create(newThread({ id, objective: plan.summary, branch, worktree, now }));
      threads.update(id, (thread) => {
        const inRound = id === this.threadId ? thread : withNewRound(thread);
        const planned = prompts
          .filter((prompt) => statesRequirement(prompt) && (onlyGoesOn || prompt !== plan.summary))
          .reduce(
            (soFar, prompt) => withRequirement(soFar, prompt),
            withPlan(inRound, taken, { ...acceptance, sessionId, now }),
          );
        return withSaidSince(planned, earlier && thread);
      });
      new EpisodeStore(database).link(episodeId, id);
      this.threadId = id;
    });
  }

  /** Resolves a gate's failure in every thread whose own files it has passed on, whichever thread this task has. */
  gatePassed(command: string): void {
    const { location } = this;
    const now = Date.now();
    const mend = (thread: Thread): Thread => withPassingCheck(thread, command, { now });
    this.writer.add((database) => {
      const threads = new ThreadStore(database);
      for (const thread of threads.list({ states: ["active"] })) {
        const isHere = thread.worktree === location?.worktree && thread.branch === location.branch;
        if (isHere && mend(thread) !== thread) threads.update(thread.id, mend);
      }
    });
  }

  /** Changes the task's thread, if it has one. */
  change(change: (thread: Thread) => Thread): void {
    if (!this.hasPlan) return;
    this.writer.add((database) => {
      const threads = new ThreadStore(database);
      const thread = findOpen(threads, this.threadId);
      if (thread) threads.update(thread.id, (latest) => withSaidSince(change(latest), latest));
    });
  }
}

/** The thread, unless the user has completed or dropped it meanwhile. */
function findOpen(threads: ThreadStore, id: string | undefined): Thread | undefined {
  const thread = id === undefined ? undefined : threads.find(id);
  return thread && isOpen(thread) ? thread : undefined;
}
