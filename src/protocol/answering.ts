// The serving side of a connection, for both the local and the team protocol.
import type { WebSocket } from "ws";
import { messageOf, TetherError } from "../core/errors.ts";
import type { Logger } from "../system/logger.ts";
import { Serial } from "../system/serial.ts";
import { type Operations, type ParamsOf, type ResultOf, requestFrameSchema } from "./frames.ts";

const POLICY_VIOLATION = 1008;

export type HandlersOf<Ops extends Operations> = {
  [O in keyof Ops]: (params: ParamsOf<Ops, O>) => Promise<ResultOf<Ops, O>>;
};

export interface Answerer<Ops extends Operations> {
  operations: Ops;
  /** What may be asked just now, which depends on how far the greeting has got. */
  handlers(): Partial<HandlersOf<Ops>>;
  /** What the client is told of a failure that is not a TetherError. */
  explain(error: unknown): TetherError;
  log: Logger;
}

/** Serves one connection. If it breaks the protocol it is closed, and no other. */
export function answerRequests<Ops extends Operations>(client: WebSocket, answerer: Answerer<Ops>): void {
  const { log } = answerer;
  // One at a time, so that a cancellation cannot overtake the submission that it cancels.
  const requests = new Serial();
  client.on("message", (data) =>
    requests.run(async () => {
      if (client.readyState !== client.OPEN) return;
      try {
        client.send(JSON.stringify(await answer(data.toString(), answerer)));
      } catch (error) {
        log.warn({ cause: messageOf(error).slice(0, 500) }, "closed a connection over a malformed frame");
        client.close(POLICY_VIOLATION, "malformed frame");
      }
    }),
  );
  client.on("error", (error) => log.warn({ cause: error.message }, "closed a connection"));
}

async function answer<Ops extends Operations>(frame: string, answerer: Answerer<Ops>): Promise<object> {
  const { id, op, params } = requestFrameSchema.parse(JSON.parse(frame));
  const handlers = answerer.handlers();
  if (!Object.hasOwn(handlers, op)) throw new Error(`${op} is unknown, or came out of turn`);
  const handle = handlers[op] as (params: unknown) => Promise<unknown>;
  const valid = answerer.operations[op]?.params.parse(params);
  try {
    return { id, result: await handle(valid) };
  } catch (error) {
    if (!(error instanceof TetherError)) answerer.log.error({ err: error, op }, "a request failed");
    const { message, exitCode } = error instanceof TetherError ? error : answerer.explain(error);
    return { id, error: { message, exitCode } };
  }
}
