// Fills a clone's record with events, or times its use from the cold start of a process.
// Usage: fill DATABASE EVENTS | use DATABASE
import { randomUUID } from "node:crypto";
import { EventStore } from "../../src/memory/sqlite/event-store.ts";
import { openDatabase } from "../../src/store/database.ts";
import { SessionStore } from "../../src/store/session-store.ts";
import { median, timed } from "./master-ground.mjs";

const EVENTS_PER_SESSION = 200;
const WRITES = 200;
const [job, path, events] = process.argv.slice(2);
console.log(JSON.stringify(job === "fill" ? fill(Number(events)) : await use()));

/** The first call is stored as usual, and the rest are copies of its rows, which takes a tenth of the time. */
function fill(count) {
  const database = openDatabase(path);
  database.pragma("cache_size = -500000");
  database.transaction(() => {
    const sessions = Array.from({ length: count / EVENTS_PER_SESSION }, () => addSession(database));
    new EventStore(database).add(callIn(sessions[0]));
    database
      .prepare(`
        WITH RECURSIVE turn (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM turn WHERE n < ${EVENTS_PER_SESSION})
        INSERT INTO events (id, session_id, type, at, body)
        SELECT lower(hex(randomblob(16))), value, first.type, at + n, body
        FROM json_each(?) CROSS JOIN turn CROSS JOIN (SELECT * FROM events LIMIT 1) AS first`)
      .run(JSON.stringify(sessions));
    const copies = "FROM events WHERE seq > 1 ORDER BY id";
    database.exec(`
      INSERT INTO tool_calls SELECT id, session_id, at, 'read', body ->> 'cmd', 0 ${copies};
      INSERT INTO file_accesses SELECT id, session_id, at, body ->> '$.read[0]', 'read' ${copies}`);
  })();
  database.close();
  return null;
}

async function use() {
  let database;
  const opening = await timed(() => {
    database = openDatabase(path);
  });
  const [store, session] = [new EventStore(database), addSession(database)];
  const writes = [];
  for (let turn = 0; turn < WRITES; turn++) writes.push(await timed(() => store.add(callIn(session))));
  database.close();
  return { opening, writing: median(writes), megabytes: process.resourceUsage().maxRSS / 1024 };
}

function addSession(database) {
  const id = randomUUID();
  new SessionStore(database).addImported({ id, agent: "bench", goal: "Read", createdAt: 0, completed: true });
  return id;
}

function callIn(sessionId) {
  const file = "src/auth/store.js";
  const body = {
    type: "tool",
    cmd: `read ${file}`,
    read: [file],
    modified: [],
    failed: false,
    output: "20 lines",
  };
  return { sessionId, ownId: randomUUID(), at: Date.now(), body };
}
