import { describe, expect, test } from "vitest";
import { situationOf } from "../../../../src/intents/moves/overrides.ts";
import { PLAYER, useStores } from "../../../support/stores.ts";
import { team as bareTeam, teamOn } from "../../../support/team.ts";

const stores = useStores();

test("a verdict gives notice of 12 colleagues at most, and of live ones only", () => {
  const { want, edit, end } = bareTeam();
  const noticed = ({ notices }) => notices.map(({ intent }) => intent).join("");
  for (const id of "ABCDEFGHIJKLM") want(id, id.toLowerCase());
  expect(noticed(want("N", "n"))).toBe("ABCDEFGHIJKL");
  end("A");
  expect(noticed(edit("N", "z"))).toBe("BCDEFGHIJKLM");
});

describe.each(["sqlite", "postgres"])("on %s", (kind) => {
  async function team() {
    const store = await stores[kind]();
    return { ...teamOn(store, PLAYER), log: store.log };
  }

  test("a request is granted whole or not at all, and nobody passes an earlier one that it collides with", async () => {
    const { want, end, active, symbolsOf } = await team();
    await want("A", "x");
    await want("B", "xy");
    expect(await symbolsOf("B")).toBe("");
    expect(await want("C", "y")).toMatchObject({
      verdict: "hold",
      conflicts: [{ intent: "B", activity: "queued" }],
    });
    expect((await want("D", "z")).verdict).toBe("continue");
    await end("A");
    expect(await active()).toBe("BD");
  });

  test("an amendment goes ahead of a newcomer, and keeps what it has while it waits", async () => {
    const { want, end, active, symbolsOf } = await team();
    await want("A", "x");
    await want("B", "y");
    await want("C", "x");
    expect((await want("B", "xy")).verdict).toBe("hold");
    expect(await symbolsOf("B")).toBe("y");
    await end("A");
    expect(await active()).toBe("B");
  });

  test("the amendment that would close a cycle is refused, and its intent stays as it was", async () => {
    const { want, active, symbolsOf } = await team();
    for (const [id, symbol] of ["Ax", "By", "Cz", "Ay", "Bz"]) await want(id, symbol);
    expect(await want("C", "x")).toMatchObject({
      verdict: "refuse",
      cause: "deadlock",
      conflicts: [{ intent: "A" }],
    });
    expect([await active(), await symbolsOf("C")]).toEqual(["C", "z"]);
  });

  test("an amendment does not queue behind one that is waiting for it", async () => {
    const { want } = await team();
    await want("A", "x");
    await want("B", "y");
    await want("A", "xyz");
    expect((await want("B", "yz")).verdict).toBe("continue");
  });

  test("a nested command's wait counts as its session's", async () => {
    const { want } = await team();
    await want("A", "x");
    await want("B", "y");
    await want("B", "xy");
    expect((await want("N", "x", { session: "A" })).verdict).toBe("continue");
    expect(await want("M", "y", { session: "A" })).toMatchObject({ cause: "deadlock" });
  });

  test("a new plan replaces the claims before any change, and adds to them after one", async () => {
    const { want, change, symbolsOf } = await team();
    await want("A", "x");
    await want("A", "y");
    expect(await symbolsOf("A")).toBe("y");
    await change("A");
    await want("A", "z");
    expect(await symbolsOf("A")).toBe("yz");
  });

  test("asking again about a cancelled amendment is a new request, never a continue", async () => {
    const { want, ask, play, find } = await team();
    await want("A", "x");
    await want("B", "y");
    await want("B", "x");
    await play("cancel", "B");
    expect((await find("B")).state).toBe("active");
    expect((await ask("B")).verdict).toBe("hold");
  });

  test("a refusal is repeated until it is collected, but does not outlast the turn", async () => {
    const { want, ask, play } = await team();
    await want("A", "x");
    await want("B", "x");
    await play("replan", "B");
    expect([(await ask("B")).cause, (await ask("B")).cause]).toEqual(["replan", "replan"]);
    await play("idle", { intent: "B", releaseAfterMs: 1000 });
    expect((await ask("B")).verdict).toBe("hold");
  });

  test("an overridden pair is not held again for the same cause, but is for another", async () => {
    const { want, ask, end, play } = await team();
    await want("A", "xy");
    await want("B", "x");
    await play("allow", "B");
    await end("B");
    expect((await ask("B")).verdict).toBe("continue");
    expect((await want("B", "xy")).verdict).toBe("hold");
  });

  test.each(["allow", "replan", "release"])(
    "%s is refused for any hold but the one that was seen",
    async (move) => {
      const { want, end, play, find } = await team();
      await want("A", "x");
      await want("B", "y");
      await want("C", "x");
      const seen = situationOf(await find("C"));
      await end("A");
      await expect(play(move, { intent: "C", seen })).rejects.toThrow("is now active");
      await want("C", "xy");
      await expect(play(move, { intent: "C", seen })).rejects.toThrow("is now in another hold");
      expect(await find("C")).toMatchObject({ state: "held" });
      await play(move, { intent: "C", seen: situationOf(await find("C")) });
      expect(await find("C")).toMatchObject({ request: null });
    },
  );

  test("a turn that changed nothing gives its claims up at once; one that did keeps them", async () => {
    const { want, change, play, find, log, active } = await team();
    await want("A", "x");
    await want("B", "y");
    await change("B");
    for (const id of "AB") await play("idle", { intent: id, releaseAfterMs: 60_000 });
    const [{ at }] = await log({ intent: "B", limit: 1 });
    expect([await active(), (await find("B")).idleUntil]).toEqual(["B", at + 60_000]);
    await change("B");
    expect((await find("B")).idleUntil).toBeNull();
  });

  test("a waiter gets a handoff from each holder that it waited for, and none from a fellow waiter", async () => {
    const { want, ask, edit, report, end } = await team();
    await want("A", "x");
    await want("B", "x");
    await want("C", "x");
    await edit("A", "x");
    await report("A");
    await end("B");
    await end("A");
    expect((await ask("C")).handoffs).toMatchObject([
      { intent: "A", branch: "topic", changedFiles: ["a.js"] },
    ]);
  });

  test("a held edit is not granted behind its back, and a newcomer does not slip in before it asks again", async () => {
    const { want, ask, edit, end, find } = await team();
    await want("A", "x");
    await want("B", "y");
    expect((await edit("B", "x")).verdict).toBe("hold");
    await want("C", "x");
    await end("A");
    expect(await find("B")).toMatchObject({ state: "held", pending: [], request: { conflicts: [] } });
    expect(await ask("C")).toMatchObject({
      verdict: "hold",
      conflicts: [{ intent: "B", activity: "queued" }],
    });
    expect((await edit("B", "x")).verdict).toBe("continue");
    expect(await ask("C")).toMatchObject({
      verdict: "hold",
      conflicts: [{ intent: "B", activity: "working" }],
    });
  });

  test("cancelling a hold, or giving up the held call, leaves the intent what it had", async () => {
    const { want, edit, play, find, symbolsOf } = await team();
    await want("A", "x");
    for (const [id, own, giveUp] of [
      ["B", "y", () => play("cancelHold", "B")],
      ["C", "z", () => play("withdraw", { intent: "C", call: "C x" })],
    ]) {
      await want(id, own);
      await edit(id, "x");
      await giveUp();
      expect([(await find(id)).state, await symbolsOf(id)]).toEqual(["active", own]);
    }
  });

  test("finished work that carries on is admitted afresh, against whoever has moved in since", async () => {
    const { want, ask, edit, report, end, play, find } = await team();
    await want("A", "x");
    await edit("A", "x");
    await report("A");
    await end("A");
    expect(await want("B", "x", { worktree: "/other" })).toMatchObject({
      verdict: "continue",
      handoffs: [{ intent: "A" }],
    });
    expect((await ask("A")).verdict).toBe("hold");
    await play("cancel", "A");
    expect((await find("A")).state).toBe("unmerged");
  });
});
