// Routes each client to the ledger that it asks for: the clone's own, or a team master's. Settings come with
// the client, as the master may have been started by a command with other ones.
import { ExitCode, TetherError } from "../../core/errors.ts";
import { type Intent, isLive } from "../../intents/intent.ts";
import { type Ledger, Outage, type Wake } from "../../intents/moves/ledger.ts";
import type { Params } from "../../protocol/operations.ts";
import type { Membership } from "../../system/settings/team/membership.ts";
import type { Clone } from "../../system/workspace.ts";
import { cloneIdOf } from "../../team/link/clone-id.ts";
import type { KeptMarksStore } from "../../team/link/kept-marks-store.ts";
import type { TeamCopyStore } from "../../team/link/team-copy-store.ts";
import { TeamLedger } from "../../team/link/team-ledger.ts";
import type { LocalLedger } from "../sqlite/local-ledger.ts";
import { Coordinator, type CoordinatorParts, type Handlers } from "./coordinator.ts";
import type { Seat } from "./server.ts";

/**
 * How long a team's route outlives its last client, to follow finished work and send what an outage kept
 * back.
 */
const KEEP_UNUSED_MS = 10 * 60_000;

export interface DeskParts extends Omit<CoordinatorParts, "ledger"> {
  clone: Clone;
  localLedger: LocalLedger;
  marks: KeptMarksStore;
  copies: TeamCopyStore;
  wake: Wake;
}

/** A ledger, and the coordinator that answers requests on it. */
interface Desk {
  ledger: Ledger;
  coordinator: Coordinator;
  /** The route in words, for messages: "on this machine alone". */
  where: string;
}

interface TeamDesk extends Desk {
  ledger: TeamLedger;
  seated: number;
  usedAt: number;
}

export class Desks {
  private readonly parts: DeskParts;
  private readonly local: Desk;
  private readonly teams = new Map<string, TeamDesk>();

  constructor(parts: DeskParts) {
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

  /**
   * Gives a client its handlers. It never fails on a team master's account: an agent that comes back in an
   * outage has to be able to wait.
   */
  seat({ user, team }: Params<"join">): Seat {
    if (!team) {
      this.parts.localLedger.userName = user;
      return { handlers: { ...this.handlersAt(this.local), ...this.onlookersHandlers() }, leave() {} };
    }
    const desk = this.teamDesk(team);
    desk.seated++;
    const leave = (): void => {
      desk.seated--;
      desk.usedAt = Date.now();
    };
    return { handlers: this.handlersAt(desk), leave };
  }

  async sweep(): Promise<void> {
    for (const [key, desk] of this.teams) {
      if (this.isNeeded(desk)) continue;
      desk.ledger.link.close();
      this.teams.delete(key);
    }
    for (const { coordinator } of this.reachable) {
      await coordinator.sweep().catch((error) => {
        if (!(error instanceof Outage)) this.parts.log.error({ err: error }, "a sweep failed");
      });
    }
  }

  close(): void {
    for (const { ledger } of this.teams.values()) ledger.link.close();
  }

  private get all(): Desk[] {
    return [this.local, ...this.teams.values()];
  }

  private get reachable(): Desk[] {
    return [this.local, ...[...this.teams.values()].filter(({ ledger }) => !ledger.link.failure)];
  }

  private teamDesk(membership: Membership): TeamDesk {
    const key = JSON.stringify(membership);
    const known = this.teams.get(key);
    if (known) return known;
    const ledger = new TeamLedger({ ...this.parts, membership, cloneId: cloneIdOf(this.parts.clone) });
    const coordinator = new Coordinator({ ...this.parts, ledger });
    const desk = {
      ledger,
      coordinator,
      where: `through ${membership.url} as ${membership.repository}`,
      seated: 0,
      usedAt: Date.now(),
    };
    this.teams.set(key, desk);
    return desk;
  }

  private isNeeded({ ledger, coordinator, seated, usedAt }: TeamDesk): boolean {
    const { failure } = ledger.link;
    if (seated > 0 || (!failure && coordinator.liveIntents.length > 0)) return true;
    const isRefused = failure && !(failure instanceof Outage);
    const hasBusiness = ledger.identity !== undefined || ledger.backlog > 0;
    return !isRefused && hasBusiness && Date.now() - usedAt < KEEP_UNUSED_MS;
  }

  private handlersAt(desk: Desk): Handlers {
    const { handlers } = desk.coordinator;
    return {
      ...handlers,
      prepare: async (params) => {
        await handlers.prepare(params);
        this.requireNoOtherAtWork(desk);
        return null;
      },
      admit: async (params) => {
        const known = desk.ledger.find(params.claimant.id);
        if (!known || !isLive(known)) this.requireNoOtherAtWork(desk);
        return handlers.admit(params);
      },
    };
  }

  /**
   * The handlers that follow whichever route has agents at work, so that a terminal without the team's
   * variables can still see and steer them.
   */
  private onlookersHandlers(): Partial<Handlers> {
    const operations = ["status", "log", "verifyLog", "check", "allow", "replan", "release", "stop"] as const;
    const atWork = (): Desk => this.all.find((desk) => this.isAtWork(desk)) ?? this.local;
    return Object.fromEntries(
      operations.map((op) => [op, (params: never) => atWork().coordinator.handlers[op](params)]),
    );
  }

  /**
   * Throws if agents are at work on another route. They would share the clone's files, and not see each
   * other.
   */
  private requireNoOtherAtWork({ ledger, where }: Desk): void {
    // Until a team master has been reached, all that is certain is that it is not the clone's own ledger.
    const others = ledger.identity ? this.all : [this.local];
    const other =
      others.find((desk) => desk.ledger.identity !== ledger.identity && this.isAtWork(desk)) ??
      (ledger.isShared ? undefined : [...this.teams.values()].find(mayHideAgents));
    if (!other) return;
    throw new TetherError(
      `agents in this clone are coordinating ${other.where}, and this one would ` +
        `${other.where === where ? "with another member's token" : where}, so they could not see each other. ` +
        "Give it the same address, token and repository id as theirs, or let them finish.",
      ExitCode.masterUnreachable,
    );
  }

  private isAtWork({ ledger }: Desk): boolean {
    return ledger.counted.some((intent) => isLive(intent) && this.parts.isAlive(intent.owner));
  }
}

/**
 * Whether a team's route may have agents that are not known yet. A master that starts in an outage knows only
 * that a client has joined it.
 */
function mayHideAgents({ ledger, seated }: TeamDesk): boolean {
  return seated > 0 && !ledger.identity && ledger.link.failure instanceof Outage;
}
