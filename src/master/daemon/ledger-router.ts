// Routes each client to the ledger that it asks for: the clone's own, or a team master's. Settings come with
// the client, as the master may have been started by a command with other ones.
import { dirname } from "node:path";
import { ExitCode, TetherError } from "../../core/errors.ts";
import { type Intent, isLive } from "../../intents/intent.ts";
import { type Ledger, Outage, type Wake } from "../../intents/moves/ledger.ts";
import type { OperationParams } from "../../protocol/operations.ts";
import { loadMembership, type Membership } from "../../system/settings/team/membership.ts";
import { projectRoot } from "../../system/state-folder.ts";
import type { Clone } from "../../system/workspace.ts";
import { cloneIdOf } from "../../team/link/clone-id.ts";
import type { KeptMarksStore } from "../../team/link/kept-marks-store.ts";
import type { TeamCopyStore } from "../../team/link/team-copy-store.ts";
import { TeamLedger } from "../../team/link/team-ledger.ts";
import type { WaitingReportStore } from "../../team/link/waiting-report-store.ts";
import type { LocalLedger } from "../sqlite/local-ledger.ts";
import { Coordinator, type CoordinatorParts, type Handlers } from "./coordinator.ts";
import type { JoinedClient } from "./server.ts";

/** How long a team's route outlives its last client, to follow finished work. */
const KEEP_UNUSED_MS = 10 * 60_000;
/** The same, while an outage keeps reports back. After that, they go with the clone's next command. */
const KEEP_WAITING_MS = 24 * 3600_000;

export interface LedgerRouterParts extends Omit<CoordinatorParts, "ledger"> {
  clone: Clone;
  localLedger: LocalLedger;
  marks: KeptMarksStore;
  copies: TeamCopyStore;
  reports: WaitingReportStore;
  wake: Wake;
}

/** A ledger, and the coordinator that answers requests on it. */
interface Route {
  ledger: Ledger;
  coordinator: Coordinator;
  /** The route in words, for messages: "on this machine alone". */
  where: string;
}

interface TeamRoute extends Route {
  ledger: TeamLedger;
  clients: number;
  usedAt: number;
}

export class LedgerRouter {
  private readonly parts: LedgerRouterParts;
  private readonly local: Route;
  private readonly teams = new Map<string, TeamRoute>();

  constructor(parts: LedgerRouterParts) {
    this.parts = parts;
    const ledger = parts.localLedger;
    this.local = {
      ledger,
      coordinator: new Coordinator({ ...parts, ledger }),
      where: "on this machine alone",
    };
  }

  get liveIntents(): Intent[] {
    return this.reachable.flatMap(({ coordinator }) => coordinator.liveIntents);
  }

  get hasWaitingReports(): boolean {
    return [...this.teams.values()].some(({ ledger }) => ledger.waiting.size > 0);
  }

  /** Sends what an earlier master left for the clone's team, with no need for a client to join it. */
  async resumeReports(): Promise<void> {
    const { clone, reports, log } = this.parts;
    const worktree = reports.isEmpty ? undefined : (projectRoot(clone) ?? dirname(clone.stateFolder));
    try {
      const team = worktree ? await loadMembership({ ...clone, worktree }) : undefined;
      // A token from the environment comes only with a client.
      if (team?.token) this.teamRoute(team);
    } catch (error) {
      log.warn({ err: error }, "reports wait for a command that knows the team");
    }
  }

  /**
   * Gives a client its handlers. It never fails on a team master's account: an agent that comes back in an
   * outage has to be able to wait.
   */
  join({ user, team }: OperationParams<"join">): JoinedClient {
    if (!team) {
      this.parts.localLedger.userName = user;
      return { handlers: { ...this.handlersAt(this.local), ...this.handlersOfActiveRoute() }, leave() {} };
    }
    const route = this.teamRoute(team);
    route.clients++;
    const leave = (): void => {
      route.clients--;
      route.usedAt = Date.now();
    };
    return { handlers: this.handlersAt(route), leave };
  }

  async sweep(): Promise<void> {
    for (const [key, route] of this.teams) {
      if (this.isNeeded(route)) continue;
      route.ledger.close();
      this.teams.delete(key);
      // What its token was refused for may go through with another.
      for (const { ledger, coordinator } of this.teams.values())
        ledger.resume((report) => coordinator.resume(report));
    }
    // An intent is not ended as dead before what it reported has been heard.
    const behind = [...this.teams.values()].filter(({ ledger }) => ledger.waiting.size > 0);
    for (const { coordinator } of this.reachable.filter((route) => !behind.some((each) => each === route))) {
      await coordinator.sweep().catch((error) => {
        if (!(error instanceof Outage)) this.parts.log.error({ err: error }, "a sweep failed");
      });
    }
  }

  close(): void {
    for (const { ledger } of this.teams.values()) ledger.close();
  }

  private get all(): Route[] {
    return [this.local, ...this.teams.values()];
  }

  private get reachable(): Route[] {
    return [this.local, ...[...this.teams.values()].filter(({ ledger }) => !ledger.link.failure)];
  }

  private teamRoute(membership: Membership): TeamRoute {
    const key = JSON.stringify(membership);
    const known = this.teams.get(key);
    if (known) return known;
    const ledger = new TeamLedger({ ...this.parts, membership, cloneId: cloneIdOf(this.parts.clone) });
    const coordinator = new Coordinator({ ...this.parts, ledger });
    const route = {
      ledger,
      coordinator,
      where: `through ${membership.url} as ${membership.repository}`,
      clients: 0,
      usedAt: Date.now(),
    };
    this.teams.set(key, route);
    ledger.resume((report) => coordinator.resume(report));
    return route;
  }

  private isNeeded({ ledger, coordinator, clients, usedAt }: TeamRoute): boolean {
    const { failure } = ledger.link;
    if (clients > 0 || (!failure && coordinator.liveIntents.length > 0)) return true;
    const isRefused = failure && !(failure instanceof Outage);
    const hasWork = ledger.identity !== undefined || ledger.backlog > 0;
    const unusedMs = Date.now() - usedAt;
    return (
      !isRefused &&
      (ledger.waiting.size > 0 ? unusedMs < KEEP_WAITING_MS : hasWork && unusedMs < KEEP_UNUSED_MS)
    );
  }

  private handlersAt(route: Route): Handlers {
    const { handlers } = route.coordinator;
    return {
      ...handlers,
      prepare: async (params) => {
        await handlers.prepare(params);
        this.requireNoOtherAtWork(route);
        return null;
      },
      admit: async (params) => {
        const known = route.ledger.find(params.claimant.id);
        if (!known || !isLive(known)) this.requireNoOtherAtWork(route);
        return handlers.admit(params);
      },
    };
  }

  /**
   * The handlers that follow whichever route has agents at work, so that a terminal without the team's
   * variables can still see and steer them.
   */
  private handlersOfActiveRoute(): Partial<Handlers> {
    const operations = [
      "status",
      "review",
      "mergeStates",
      "log",
      "verifyLog",
      "check",
      "conceptClaims",
      "allow",
      "replan",
      "release",
      "stop",
      "undo",
      "lastUndoableAt",
      "revert",
      "beginSync",
      "endSync",
      "landing",
    ] as const;
    const atWork = (): Route => this.all.find((route) => this.isAtWork(route)) ?? this.local;
    return Object.fromEntries(
      operations.map((op) => [op, (params: never) => atWork().coordinator.handlers[op](params)]),
    );
  }

  /** Throws if agents are at work on another route: they would share files, and not see each other. */
  private requireNoOtherAtWork({ ledger, where }: Route): void {
    // Until a team master has been reached, all that is certain is that it is not the clone's own ledger.
    const others = ledger.identity ? this.all : [this.local];
    const other =
      others.find((route) => route.ledger.identity !== ledger.identity && this.isAtWork(route)) ??
      (ledger.isShared ? undefined : [...this.teams.values()].find(mayHideAgents));
    if (!other) return;
    throw new TetherError(
      `agents in this clone are coordinating ${other.where}, and this one would ` +
        `${other.where === where ? "with another member's token" : where}, so they could not see each other. ` +
        "Give it the same address, token and repository id as theirs, or let them finish.",
      ExitCode.masterUnreachable,
    );
  }

  private isAtWork({ ledger }: Route): boolean {
    return ledger.counted.some((intent) => isLive(intent) && this.parts.isAlive(intent.owner));
  }
}

/**
 * Whether a team's route may have agents that are not known yet. A master that starts in an outage knows only
 * that a client has joined it.
 */
function mayHideAgents({ ledger, clients }: TeamRoute): boolean {
  return clients > 0 && !ledger.identity && ledger.link.failure instanceof Outage;
}
