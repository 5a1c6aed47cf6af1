// Keeps the parser supplied from the API's event stream, which replays nothing after a break.
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../core/errors.ts";
import type { Logger } from "../../system/logger.ts";
import type { OpenCodeApi } from "./api.ts";
import type { OpenCodeHooks } from "./hooks.ts";

const RETRY_MS = 200;

export interface FeedParts {
  api: OpenCodeApi;
  hooks: OpenCodeHooks;
  log: Logger;
  onConnected(): void;
}

/** Runs until `signal` aborts. */
export async function feedEvents(parts: FeedParts, signal: AbortSignal): Promise<void> {
  const { api, hooks, log, onConnected } = parts;
  while (!signal.aborted) {
    let isConnected = false;
    try {
      for await (const event of api.events()) {
        if (!isConnected) {
          isConnected = true;
          onConnected();
          await catchUp(parts);
        }
        hooks.takeEvents([event]);
      }
    } catch (error) {
      // The stream also ends at every exit.
      if (isConnected && !signal.aborted) log.info({ cause: messageOf(error) }, "the event stream ended");
    }
    hooks.parser.noteGap();
    await sleep(RETRY_MS, undefined, { ref: false });
  }
}

async function catchUp({ api, hooks, log }: FeedParts): Promise<void> {
  const { conversation, parser, recorder } = hooks;
  if (!conversation) return;
  const sessions = hooks.busySessions;
  const firstSteps = sessions.map((sessionID) => hooks.firstStepOf(sessionID));
  // Statuses are asked for first, so that a session found idle has all its messages stored.
  const statuses = await api.statuses(sessions, conversation.directory);
  for (const sessionID of sessions) {
    const history = await api.history(sessionID, conversation.directory).catch((error) => {
      log.warn({ err: error }, "a session's messages cannot be read");
      return [];
    });
    for (const event of history) recorder.take(event);
    parser.takeStored(history);
  }
  // OpenCode also calls a session idle between a prompt and the start of its turn. That is no turn's end.
  const isOfLatestTurn = sessions.map(
    (sessionID, index) =>
      firstSteps[index] !== undefined && firstSteps[index] === hooks.firstStepOf(sessionID),
  );
  hooks.takeEvents(statuses.filter((_, index) => isOfLatestTurn[index]));
}
