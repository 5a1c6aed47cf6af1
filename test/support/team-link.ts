// A bare link to a team master, and the moves of an agent that has no files.
import { randomBytes, randomUUID } from "node:crypto";
import { WebSocket } from "ws";
import { Connection } from "../../src/protocol/connection.ts";
import { LINK_PATH, TEAM_PROTOCOL, teamOperations, teamPushSchema } from "../../src/team/protocol.ts";
import { submissionOf } from "./team.ts";

/** To come back as the same local master, pass an earlier link's `entry`. */
export async function openLink(url, token, { entry: given = {}, tls = {}, onChanged = () => {} } = {}) {
  const entry = {
    repository: "example.com/shop",
    clone: randomBytes(6).toString("hex"),
    developer: null,
    link: randomUUID(),
    ...given,
  };
  const socket = openSocket(url, token, tls);
  const closed = new Promise((resolve) => socket.on("close", resolve));
  const known = new Map();
  const connection = await Connection.open(socket, {
    resultOf: (op) => teamOperations[op].result,
    replyTimeoutMs: 30_000,
    onLost: () => {},
    onPush: (frame) => {
      for (const intent of teamPushSchema.parse(frame).changed) {
        known.set(intent.id, intent);
        onChanged(intent);
      }
    },
  });
  const request = (op, params = {}) => connection.request(op, params);
  let serial = 0;
  const play = async (move, params) => (await request("play", { serial: ++serial, move, params })).result;
  try {
    return {
      hello: await request("hello", { protocol: TEAM_PROTOCOL }),
      entered: await request("enter", entry),
      entry,
      socket,
      closed,
      /** What the news has said of each intent. */
      known,
      request,
      play,
      want: (id, symbols) => play("submit", submissionOf(id, symbols)),
      end: (id) => play("end", { intent: id, ending: "finished", why: "done", unmerged: [] }),
      close: () => connection.close(),
    };
  } catch (error) {
    connection.close();
    throw error;
  }
}

export function openSocket(url, token, options = {}) {
  return new WebSocket(`${url}${LINK_PATH}`, { headers: { authorization: `Bearer ${token}` }, ...options });
}
