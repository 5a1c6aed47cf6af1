import { expect, test } from "vitest";
import { ShimHoldDisplay } from "../../../src/shim/hold-display.ts";

const CONFLICT = {
  intent: "11111111",
  agent: "claude",
  summary: "Rewrite sign-in",
  worktree: "/repo",
  branch: "main",
  evidence: "also changes a.js",
  activity: "working",
};

function newDisplay({ hasTui = true, offersOverrides = true, request = async () => null } = {}) {
  const seen = { status: "", title: undefined, lines: [], notifications: 0 };
  const display = new ShimHoldDisplay({ offersOverrides, master: { request }, worktree: "/nowhere" });
  display.child = {
    tell: (line) => seen.lines.push(line),
    setTitle: (title) => Object.assign(seen, { title }),
    interject: () => ++seen.notifications > 0,
  };
  if (hasTui) display.tui = { showStatus: (rows) => Object.assign(seen, { status: rows.join("\n") }) };
  display.keys?.connect(() => {});
  return { display, seen };
}

test("a note goes below a hold, and stays when the hold ends", () => {
  const { display, seen } = newDisplay();
  display.note("old");
  display.show("22222222", [CONFLICT]);
  expect(seen.status).not.toContain("old");
  display.note("new");
  expect(seen.status).toMatch(/^tether: held by.*Ctrl-\].*\ntether: new$/s);
  display.clear();
  expect(seen).toMatchObject({ status: "tether: new", title: undefined, lines: [] });
});

test("a wait shows its progress, with no keys and no notification, until it is cleared", () => {
  const { display, seen } = newDisplay();
  display.wait("indexing: 1 of 3");
  display.wait("indexing: 2 of 3");
  display.keys.type(Buffer.from("\x1d"));
  expect(seen).toMatchObject({ status: "tether: indexing: 2 of 3", title: seen.status, notifications: 0 });
  display.clear();
  expect(seen).toMatchObject({ status: "", title: undefined });
});

test("on stderr a wait is printed once, and so is the hold that follows it", () => {
  const { display, seen } = newDisplay({ hasTui: false });
  for (const count of [1, 2]) display.wait(`indexing: ${count} of 3`);
  for (const activity of ["working", "idle"]) display.show("22222222", [{ ...CONFLICT, activity }]);
  expect(seen.lines).toEqual(["indexing: 1 of 3", expect.stringContaining("held by")]);
});

test("each hold notifies once, whoever joins it", () => {
  const { display, seen } = newDisplay();
  display.show("22222222", [CONFLICT]);
  display.show("22222222", [CONFLICT, { ...CONFLICT, intent: "33333333" }]);
  expect(seen.notifications).toBe(1);
  display.clear();
  display.show("22222222", [CONFLICT]);
  expect(seen.notifications).toBe(2);
});

test("a choice that the master refuses is reported below the hold", async () => {
  const { display, seen } = newDisplay({ request: () => Promise.reject(new Error("no answer")) });
  display.show("22222222", [CONFLICT]);
  display.keys.type(Buffer.from("\x1dc"));
  await expect.poll(() => seen.status).toMatch(/held by.*no answer$/s);
});

test("where an agent reads it, a hold names no way to override", () => {
  const { display, seen } = newDisplay({ hasTui: false, offersOverrides: false });
  display.show("22222222", [CONFLICT]);
  expect(seen).toMatchObject({ lines: [expect.stringMatching(/"Rewrite sign-in"\.$/)], notifications: 0 });
});
