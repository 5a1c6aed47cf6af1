import { once } from "node:events";
import { expect, test } from "vitest";
import { MAX_TEAM_FRAME_BYTES } from "../../../src/team/protocol.ts";
import { newTeam } from "../../support/served-team.ts";
import { submissionOf } from "../../support/team.ts";
import { openSocket } from "../../support/team-link.ts";

test("a waiter on another replica is woken, with or without NOTIFY, and hears only of its own site", async () => {
  const team = await newTeam();
  const [holder, waiter] = [await team.link(0), await team.link(1)];
  const stranger = await team.link(1, { entry: { ...waiter.entry, repository: "example.com/another" } });
  expect(holder.entered.team).toBe(waiter.entered.team);

  for (const [first, second, symbol] of ["ABx", "CDy"]) {
    if (first === "C") await team.query("ALTER FUNCTION pg_notify RENAME TO lost_notify");
    await holder.want(first, symbol);
    expect(await waiter.want(second, symbol)).toMatchObject({
      conflicts: [{ intent: first, developer: "ci" }],
    });
    expect(waiter.known.get(second).state).toBe("held");
    await holder.end(first);
    expect(holder.known.get(first).state).toBe("closed");
    await expect.poll(() => waiter.known.get(second).state).toBe("active");
  }
  expect([holder, waiter, stranger].map(({ known }) => [...known.keys()].join(""))).toEqual(["AC", "BD", ""]);

  expect(await stranger.request("intents", { countedOnly: false })).toEqual([]);
  expect((await stranger.want("B", "xy")).verdict).toBe("continue");
  expect(await stranger.request("log", { limit: 99 })).toMatchObject([{ seq: 1 }, { seq: 2 }]);
  const all = await holder.request("intents", { countedOnly: false });
  expect(all.map(({ id }) => id)).toEqual([..."ABCD"]);

  const metrics = async () => (await team.get("/metrics")).text();
  expect(await metrics()).toContain('tether_moves_total{move="submit",outcome="played"} 2');
  expect(await metrics()).toContain("tether_repositories 1");
  holder.close();
  await expect.poll(metrics).toContain("tether_repositories 0");
});

test("a link that enters amid moves misses no change, and hears none out of order", async () => {
  const team = await newTeam();
  const mover = await team.link(0);
  const amend = (revision) => mover.play("submit", submissionOf("A", "x", { revision: revision - 1 }));
  await amend(1);
  const joining = [];
  for (let revision = 2; revision <= 40; revision++) {
    const heard = [];
    const options = {
      entry: { clone: mover.entry.clone },
      onChanged: (intent) => heard.push(intent.revision),
    };
    if (revision % 3 === 0) joining.push(team.link(revision % 2, options).then((link) => ({ link, heard })));
    await amend(revision);
  }
  for (const { link, heard } of await Promise.all(joining)) {
    const seen = () => [link.entered.intents[0].revision, ...heard];
    await expect.poll(() => seen().at(-1)).toBe(40);
    expect(seen()).toEqual([...new Set(seen())].sort((a, b) => a - b));
  }
});

test("a move is played once, on whichever replica it arrives, and never after a later one", async () => {
  const team = await newTeam();
  const first = await team.link(0);
  const second = await team.link(1, { entry: first.entry });
  const play = (link, serial, id) =>
    link.request("play", { serial, move: "submit", params: submissionOf(id, id) });
  const answers = await Promise.all([play(first, 5, "A"), play(second, 5, "A")]);
  expect(answers.filter((answer) => answer === null)).toHaveLength(1);
  expect(await play(second, 4, "B")).toBeNull();

  await expect(first.request("play", { serial: 6, move: "allow", params: { intent: "A" } })).rejects.toThrow(
    "not held",
  );
  expect(await play(second, 6, "C")).toBeNull();
  const another = await team.link(0, { entry: { clone: first.entry.clone } });
  expect(await play(another, 1, "D")).toMatchObject({ result: { verdict: "continue" } });
  expect(await team.states()).toEqual({ A: "active", D: "active" });
});

test("a bad move is answered and a malformed frame closes its link, and neither touches anyone else", async () => {
  const team = await newTeam({ replicas: 1 });
  const link = await team.link();
  const badMoves = [
    ["constructor", {}],
    ["__proto__", {}],
    ["submit", null],
    ["cancel", { intent: 7 }],
    ["allow", { intent: "nobody" }],
  ];
  for (const [move, params] of badMoves)
    await expect(link.play(move, params)).rejects.toMatchObject({ exitCode: 1 });

  const frame = (op, params) => JSON.stringify({ id: 1, op, params });
  const hello = frame("hello", { protocol: 1 });
  const enter = frame("enter", link.entry);
  const conversations = [
    ["{"],
    ["null"],
    [Buffer.from([255, 0])],
    [enter],
    [frame("hello", { protocol: 99 }), enter],
    [hello, frame("renew", {})],
    [hello, frame("toString", {})],
    [hello, frame("enter", { ...link.entry, repository: "nul\0" })],
    [hello, enter, enter],
    ["x".repeat(MAX_TEAM_FRAME_BYTES + 1)],
  ];
  const codes = [];
  for (const frames of conversations) {
    const socket = openSocket(team.urls[0], team.token).on("error", () => {});
    await once(socket, "open");
    for (const each of frames) socket.send(each);
    codes.push(await new Promise((resolve) => socket.on("close", resolve)));
  }
  expect(codes).toEqual([...Array(9).fill(1008), 1009]);
  expect((await link.want("A", "x")).verdict).toBe("continue");
  expect(await (await team.get("/metrics")).text()).not.toContain("constructor");
});
