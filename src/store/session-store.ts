// Sessions and their states. Every process writes its own here, and any may read them.
import { TetherError } from "../core/errors.ts";
import { redact, redactJson } from "../core/redaction.ts";
import type { ProcessIdentity } from "../intents/intent.ts";
import { findByPrefix, STARTING_WITH } from "./id-prefix.ts";
import { JobStore } from "./job-store.ts";
import { cloneOf, isRunning } from "./presence.ts";
import { isUnderWay, type SessionOutcome, type SessionRecord } from "./record.ts";
import type { Database } from "./sqlite.ts";
import { SubagentStore } from "./subagent-store.ts";
import { TurnStore } from "./turn-store.ts";

const SELECT = `
  SELECT id, kind, agent, state, goal, model, skill, root_id AS rootId, stage, worktree, cwd, result, failure,
    spec, doing, owner_pid AS pid, owner_started AS started,
    created_at AS createdAt, updated_at AS updatedAt
  FROM sessions`;

type Row = Omit<SessionRecord, "spec" | "doing" | "owner"> &
  ProcessIdentity & { spec: string; doing: string };

export type NewSession = Pick<
  SessionRecord,
  "id" | "kind" | "agent" | "state" | "goal" | "worktree" | "cwd" | "owner"
> &
  Partial<Pick<SessionRecord, "model" | "skill" | "rootId" | "stage" | "spec">>;

export class SessionStore {
  readonly turns: TurnStore;
  readonly subagents: SubagentStore;
  private readonly database: Database;

  constructor(database: Database) {
    this.database = database;
    this.turns = new TurnStore(database);
    this.subagents = new SubagentStore(database);
  }

  /** Runs `work` in one transaction, during which nobody else writes. */
  atomically<T>(work: () => T): T {
    return this.database.transaction(work).immediate();
  }

  create({ owner, goal, spec = null, ...session }: NewSession): void {
    const defaults = { model: null, skill: null, rootId: null, stage: null };
    this.database
      .prepare(`
        INSERT INTO sessions (id, kind, agent, state, goal, model, skill, root_id, stage, worktree, cwd, spec,
          owner_pid, owner_started, created_at, updated_at)
        VALUES (:id, :kind, :agent, :state, :goal, :model, :skill, :rootId, :stage, :worktree, :cwd, :spec,
          :pid, :started, :now, :now)`)
      .run({ ...defaults, ...session, ...owner, goal: redact(goal), spec: toJson(spec), now: Date.now() });
  }

  /**
   * Adds a session from another clone, for its traces and summary to belong to. It is never resumed, and counts in
   * no statistic.
   */
  addImported(
    session: Pick<SessionRecord, "id" | "agent" | "goal" | "createdAt"> & { completed: boolean },
  ): void {
    this.database
      .prepare(`
        INSERT INTO sessions (id, kind, agent, state, failure, goal, result, worktree, cwd, spec, owner_pid,
          owner_started, created_at, updated_at)
        VALUES (:id, 'wrap', :agent, iif(:completed, 'COMPLETED', 'FAILED'), iif(:completed, NULL, 'stopped'),
          :goal, 'It was imported, without its steps.', '', '', 'null', 0, '', :createdAt, :createdAt)
        ON CONFLICT (id) DO NOTHING`)
      .run({ ...redactJson(session), completed: Number(session.completed) });
  }

  amend(id: string, { goal, model, spec }: Partial<Pick<SessionRecord, "goal" | "model" | "spec">>): void {
    this.update(
      id,
      "goal = coalesce(:goal, goal), model = coalesce(:model, model), spec = coalesce(:spec, spec)",
      {
        goal: goal === undefined ? null : redact(goal),
        model: model ?? null,
        spec: spec === undefined ? null : toJson(spec),
      },
    );
  }

  /** Makes this process the session's owner, and clears its last outcome. */
  handTo(id: string, owner: ProcessIdentity, state: "PENDING" | "RUNNING"): void {
    const fresh = "result = NULL, failure = NULL, asked_to_stop = asked_to_stop AND state = 'PENDING'";
    this.update(id, `state = :state, owner_pid = :pid, owner_started = :started, ${fresh}`, {
      ...owner,
      state,
    });
  }

  /**
   * Ends a session, and queues its job unless it only waits for input. A step that was still running is kept as
   * failed.
   */
  end(id: string, outcome: SessionOutcome): void {
    this.atomically(() => {
      const { doing } = this.select("WHERE id = ?", id)[0] ?? {};
      if (doing) this.turns.add(id, doing);
      this.update(id, "state = :state, result = :result, failure = :failure, asked_to_stop = 0", {
        state: outcome.state,
        result: redact(outcome.text),
        failure: outcome.state === "FAILED" ? outcome.cause : null,
      });
      if (outcome.state !== "WAITING_INPUT") new JobStore(this.database).queueFor(id);
    });
  }

  askToStop(id: string): void {
    this.update(id, "asked_to_stop = 1", {});
  }

  isAskedToStop(id: string): boolean {
    return this.database.prepare("SELECT asked_to_stop FROM sessions WHERE id = ?").pluck().get(id) === 1;
  }

  /** The session whose id starts so, if any. Throws if several do. */
  find(idPrefix: string): SessionRecord | undefined {
    const found = findByPrefix(idPrefix, "sessions", this.select.bind(this));
    return found && this.noticeDeath(found);
  }

  startingWith(idPrefix: string): SessionRecord[] {
    return this.select(STARTING_WITH, idPrefix, idPrefix);
  }

  /** The sessions that were started in a worktree, without pipelines' stages. */
  inWorktree(worktree: string): SessionRecord[] {
    return this.select("WHERE root_id IS NULL AND worktree = ?", worktree).map((each) =>
      this.noticeDeath(each),
    );
  }

  get(idPrefix: string): SessionRecord {
    const found = this.find(idPrefix);
    if (found) return found;
    throw new TetherError(`there is no session "${idPrefix}" here. Run \`tether list\` to see them.`);
  }

  /** The latest sessions, newest first, without pipelines' stages. */
  list(limit: number): SessionRecord[] {
    this.noticeDeaths();
    return this.select("WHERE root_id IS NULL ORDER BY rowid DESC LIMIT ?", limit);
  }

  /** The sessions that run or wait for an answer, oldest first, without pipelines' stages. */
  unfinished(): SessionRecord[] {
    this.noticeDeaths();
    return this.select(
      "WHERE root_id IS NULL AND state IN ('PENDING', 'RUNNING', 'WAITING_INPUT') ORDER BY rowid",
    );
  }

  waitingForAnswers(): SessionRecord[] {
    return this.select("WHERE root_id IS NULL AND state = 'WAITING_INPUT'");
  }

  anyUnderWay(): boolean {
    return this.select("WHERE state IN ('PENDING', 'RUNNING') LIMIT 1").length > 0;
  }

  stagesOf(rootId: string): SessionRecord[] {
    return this.select("WHERE root_id = ? ORDER BY rowid", rootId).map((stage) => this.noticeDeath(stage));
  }

  /** Marks as failed every session whose process has died without ending it. */
  noticeDeaths(isKnownAlive: (owner: ProcessIdentity) => boolean = () => false): void {
    for (const session of this.select("WHERE state IN ('PENDING', 'RUNNING')")) {
      if (!isKnownAlive(session.owner)) this.noticeDeath(session);
    }
  }

  private noticeDeath(seen: SessionRecord): SessionRecord {
    const isDead = (session: SessionRecord): boolean =>
      isUnderWay(session) && !isRunning(cloneOf(this.database), session.owner);
    if (!isDead(seen)) return seen;
    // The session may have ended properly, or been resumed, since it was read.
    const reread = (): SessionRecord => this.select("WHERE id = ?", seen.id)[0] ?? seen;
    return this.atomically(() => {
      if (isDead(reread()))
        this.end(seen.id, { state: "FAILED", cause: "killed", text: "its process was killed" });
      return reread();
    });
  }

  private select(clauses: string, ...parameters: unknown[]): SessionRecord[] {
    const rows = this.database.prepare<unknown[], Row>(`${SELECT} ${clauses}`).all(...parameters);
    return rows.map(({ pid, started, spec, doing, ...row }) => ({
      ...row,
      owner: { pid, started },
      spec: JSON.parse(spec),
      doing: JSON.parse(doing),
    }));
  }

  private update(id: string, assignments: string, values: object): void {
    this.database
      .prepare(`UPDATE sessions SET ${assignments}, updated_at = :now WHERE id = :id`)
      .run({ ...values, id, now: Date.now() });
  }
}

function toJson(value: unknown): string {
  return JSON.stringify(redactJson(value));
}
