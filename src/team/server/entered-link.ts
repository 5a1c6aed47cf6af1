// What a link can do once it has entered a repository.

import { ExitCode, TetherError } from "../../core/errors.ts";
import { describeRejection } from "../../core/json.ts";
import { truncate } from "../../core/text.ts";
import type { IntentLookup } from "../../intents/index/intent-index.ts";
import { atSite } from "../../intents/index/keys.ts";
import type { Intent } from "../../intents/intent.ts";
import type { Caller } from "../../intents/moves/intent-set.ts";
import { playMove } from "../../intents/moves/moves.ts";
import { type Move, type MoveParams, moveSchemas } from "../../intents/moves/schemas.ts";
import { nameOf } from "../../intents/origin.ts";
import type { Verdict } from "../../intents/verdict.ts";
import type { HandlersOf } from "../../protocol/answering.ts";
import type { ParamsOf, ResultOf } from "../../protocol/frames.ts";
import { forgetPlanOnTeam } from "../postgres/forgetting.ts";
import { listIntents } from "../postgres/intent-rows.ts";
import type { LeasedLink } from "../postgres/link-rows.ts";
import { readLog } from "../postgres/log-rows.ts";
import { AlreadyPlayed, TokenRevoked } from "../postgres/repository-store.ts";
import { findMembers, isFor, type Member } from "../postgres/token-store.ts";
import type { TeamOperations } from "../protocol.ts";
import type { Replica } from "./replica.ts";
import type { ServedRepository } from "./repositories.ts";

const NO_CHANGES = { changed: [], entries: [] };

export class EnteredLink {
  readonly handlers: Omit<HandlersOf<TeamOperations>, "hello" | "enter">;
  private readonly replica: Replica;
  private readonly repository: ServedRepository;
  private readonly link: LeasedLink;
  private readonly caller: Caller;

  constructor(
    replica: Replica,
    repository: ServedRepository,
    member: Member,
    entry: ParamsOf<TeamOperations, "enter">,
  ) {
    const { database, leaseMs, repositories } = replica;
    const site = `${member.name}@${entry.clone}`;
    const origin = { member: member.name, developer: entry.developer ?? member.name, site };
    this.replica = replica;
    this.repository = repository;
    this.link = { id: entry.link, site, tokenHash: member.tokenHash, leaseMs };
    this.caller = { name: nameOf(origin), origin, isAdmin: member.isAdmin };
    const busy = { verdict: "busy", reason: "the team master is checking the log" } as const;
    this.handlers = {
      renew: async () => ({ now: (await this.renew(() => [])).now }),
      play: (params) => this.play(params),
      intents: (filter) => this.read(() => listIntents(database, repository.name, filter)),
      log: (filter) => this.read(() => readLog(database, repository.name, filter)),
      verifyLog: () => this.read(async () => (await repositories.audit(repository.name)) ?? busy),
      forget: ({ intent }) =>
        forgetPlanOnTeam(database, {
          repository: repository.name,
          link: this.link,
          caller: this.caller,
          intent,
        }),
    };
  }

  async enter(): Promise<ResultOf<TeamOperations, "enter">> {
    const { site, leaseMs } = this.link;
    const { now, intents } = await this.renew((draft) => draft.lookUp(atSite(site)));
    const own = intents.filter(({ origin }) => origin?.site === site);
    return { now, team: this.replica.team, site, leaseMs, intents: own };
  }

  /** Renews the lease, and answers with the intents that `read` finds in the same transaction. */
  private renew(
    read: (draft: IntentLookup) => Intent[],
  ): Promise<Pick<ResultOf<TeamOperations, "enter">, "now" | "intents">> {
    const store = this.repository.store.through(this.link);
    return store.transact(undefined, (draft, now) => ({ ...NO_CHANGES, intents: read(draft), now }));
  }

  private async play(asked: ParamsOf<TeamOperations, "play">): Promise<ResultOf<TeamOperations, "play">> {
    const { move, params } = parseMove(asked);
    const { moves, moveSeconds, verdicts } = this.replica.metrics;
    const stopTimer = moveSeconds.startTimer();
    try {
      const store = this.repository.store.through(this.link, asked.serial);
      const { result } = await playMove(store, this.caller, move, params);
      moves.inc({ move, outcome: "played" });
      if (move === "submit") verdicts.inc({ verdict: (result as Verdict).verdict });
      return { result };
    } catch (error) {
      moves.inc({ move, outcome: outcomeOf(error) });
      if (error instanceof AlreadyPlayed) return null;
      throw error;
    } finally {
      stopTimer();
    }
  }

  private async read<T>(reading: () => Promise<T>): Promise<T> {
    const members = await findMembers(this.replica.database, [this.link.tokenHash]);
    if (!members.some((member) => isFor(member, this.repository.name))) throw new TokenRevoked();
    return reading();
  }
}

/** Validates a move. A bad one is answered: a link closed over it would come back and send it again. */
function parseMove(asked: ParamsOf<TeamOperations, "play">): { move: Move; params: MoveParams<Move> } {
  const reject = (why: string): TetherError =>
    new TetherError(
      `the team master cannot play that move (${truncate(why, 200)}). Run the same tether release as it does.`,
    );
  if (!Object.hasOwn(moveSchemas, asked.move)) throw reject(`${asked.move} is unknown`);
  const move = asked.move as Move;
  const parsed = moveSchemas[move].params.safeParse(asked.params);
  if (!parsed.success) throw reject(describeRejection(parsed.error));
  return { move, params: parsed.data };
}

function outcomeOf(error: unknown): string {
  if (error instanceof AlreadyPlayed) return "repeated";
  return error instanceof TetherError && error.exitCode !== ExitCode.masterUnreachable
    ? "rejected"
    : "failed";
}
