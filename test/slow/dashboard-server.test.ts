import { once } from "node:events";
import fs from "node:fs";
import { createServer, request } from "node:http";
import { expect, test } from "vitest";
import { readServerSentEvents } from "../../src/core/server-sent-events.ts";
import { intents, newSandbox, SIGN_IN } from "../support/acting.ts";
import { joinMaster } from "../support/dashboard/busy-scene.ts";
import { startDashboard } from "../support/dashboard/dashboard.ts";
import { replaceMaster } from "../support/fake-master.ts";

const PAGE_FILES = ["GET /", "GET /main.js", "GET /style.css", "GET /icon.svg"];
const apiOf = (id) => [
  "GET /api/live?watch=work",
  ...["allow", "replan", "release"].map((action) => `POST /api/intents/${id}/${action}`),
  "POST /api/landings",
  `POST /api/landings/${id}/confirm`,
  "GET /other",
];

/** Not `fetch`, which would not send another Host. */
async function ask({ port }, route, headers = {}) {
  const [method, path] = route.split(" ");
  const [response] = await once(
    request({ host: "127.0.0.1", port, method, path, headers, agent: false }).end(),
    "response",
  );
  return response;
}
const signed = ({ token }) => ({ authorization: `Bearer ${token}` });
const textOf = async (response) => Buffer.concat(await response.toArray()).toString();

async function watch(dashboard, ...watches) {
  const query = new URLSearchParams(watches.map((name) => ["watch", name]));
  const response = await ask(dashboard, `GET /api/live?${query}`, signed(dashboard));
  const updates = [];
  (async () => {
    for await (const data of readServerSentEvents(response)) updates.push(JSON.parse(data));
  })().catch(() => {});
  return {
    updates,
    of: (name) => updates.filter((update) => update.watch === name),
    leave: () => response.destroy(),
  };
}

async function withHold() {
  const sandbox = newSandbox();
  const { submit } = await joinMaster(sandbox);
  await submit("Secret plan", { changes: SIGN_IN.changes });
  const id = await submit("Secret wait", { changes: SIGN_IN.changes });
  return { sandbox, id, dashboard: await startDashboard(sandbox) };
}

test("without this launch's token, no route gives or changes anything", async () => {
  const { sandbox, id, dashboard } = await withHold();
  const { token } = dashboard;
  const wrong = [
    {},
    { authorization: "Bearer " },
    { authorization: `Bearer ${token.slice(0, -1)}` },
    { authorization: `Bearer ${token}x` },
    { cookie: `token=${token}` },
    signed(await startDashboard(sandbox)),
  ];
  for (const route of apiOf(id)) {
    for (const headers of wrong) {
      const response = await ask(dashboard, route, headers);
      expect([route, response.statusCode]).toEqual([route, 401]);
      expect(JSON.parse(await textOf(response))).toEqual({
        error: expect.stringContaining("token is missing or wrong"),
      });
    }
  }
  for (const route of PAGE_FILES) {
    const response = await ask(dashboard, route);
    expect(response.statusCode).toBe(200);
    expect(response.headers["content-security-policy"]).toMatch(/^default-src 'none'; script-src 'self'; /);
    expect(await textOf(response)).not.toMatch(new RegExp(`Secret|${token}|${sandbox.repo}`));
  }
  expect((await intents(sandbox)).map(({ state }) => state)).toEqual(["active", "held"]);
});

test("even with the token, every route refuses another Host or Origin", async () => {
  const { sandbox, id, dashboard } = await withHold();
  const { port } = dashboard;
  const foreign = [
    ...[`rebound.example:${port}`, `127.0.0.1.example:${port}`, "127.0.0.1", "127.0.0.1:1"].map((host) => ({
      host,
    })),
    ...["http://other.example", "null", "", "http://127.0.0.1:1", `https://127.0.0.1:${port}`].map(
      (origin) => ({ origin }),
    ),
    { host: `rebound.example:${port}`, origin: `http://rebound.example:${port}` },
  ];
  for (const route of [...PAGE_FILES, ...apiOf(id), `OPTIONS /api/intents/${id}/allow`]) {
    for (const headers of foreign) {
      const response = await ask(dashboard, route, { ...signed(dashboard), ...headers });
      expect([route, headers, response.resume().statusCode]).toEqual([route, headers, 403]);
    }
  }
  expect((await intents(sandbox)).map(({ state }) => state)).toEqual(["active", "held"]);

  const own = { ...signed(dashboard), host: `localhost:${port}`, origin: `http://localhost:${port}` };
  expect((await ask(dashboard, `POST /api/intents/${id}/allow`, own)).statusCode).toBe(204);
  expect((await intents(sandbox)).map(({ state }) => state)).toEqual(["active", "active"]);
});

test("a bad watch is refused, and an unknown id fails alone", async () => {
  const dashboard = await startDashboard(newSandbox());
  for (const query of ["", "watch=constructor", "watch=work&".repeat(9)])
    expect((await ask(dashboard, `GET /api/live?${query}`, signed(dashboard))).statusCode).toBe(400);
  const { of } = await watch(dashboard, "session:' OR 1 --", "sessions");
  await expect.poll(() => of("session:' OR 1 --")[0]?.error).toContain("there is no session");
  await expect.poll(() => of("sessions")[0]?.view).toEqual({ items: [], hasMore: false });
});

test("only what has changed is sent, with no control characters", async () => {
  const sandbox = newSandbox();
  const { of } = await watch(await startDashboard(sandbox), "threads", "memories");
  await expect.poll(() => of("memories")).toHaveLength(1);
  for (const [index, key] of ["first", "second"].entries()) {
    await sandbox.json(["mem", "pin", key, "left\u202eright"]);
    await expect.poll(() => of("memories")).toHaveLength(index + 2);
  }
  expect(of("memories")[2].view.items[0]).toMatchObject({ id: "second", text: "left right" });
  expect(of("threads")).toHaveLength(1);
});

test("the master is asked nothing for a page that has gone", async () => {
  const sandbox = newSandbox();
  const asked = { status: 0, log: 0 };
  await replaceMaster(sandbox, ({ id, op }) => ++asked[op] && { id, result: [] });
  const dashboard = await startDashboard(sandbox);
  expect(asked).toEqual({ status: 0, log: 0 });
  const [leaving] = [await watch(dashboard, "timeline"), await watch(dashboard, "work")];
  await expect.poll(() => leaving.updates).toHaveLength(1);
  leaving.leave();
  const before = { ...asked };
  await expect.poll(() => asked.status).toBeGreaterThan(before.status + 2);
  expect(asked.log).toBe(before.log);
});

test.each(["SIGINT", "SIGTERM"])(
  "it listens on 127.0.0.1 alone, and %s ends it while a page watches",
  async (signal) => {
    const dashboard = await startDashboard(newSandbox());
    const { updates } = await watch(dashboard, "work");
    await expect.poll(() => updates).toHaveLength(1);
    const port = Number(dashboard.port).toString(16).toUpperCase().padStart(4, "0");
    const listening = fs
      .readFileSync("/proc/net/tcp", "utf8")
      .match(new RegExp(`\\w+(?=:${port} 0+:0000 0A)`, "g"));
    expect(listening).toEqual(["0100007F"]);
    dashboard.kill(signal);
    expect(await dashboard.ended).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/^http:\/\/127\.0\.0\.1:\d+\/#token=[\w-]{43}\n$/),
      stderr: expect.stringMatching(/^tether: the dashboard is at [^\n]*\n$/),
    });
  },
);

test("it says why it cannot start", async () => {
  const sandbox = newSandbox();
  const taken = createServer().listen(0, "127.0.0.1");
  await once(taken, "listening");
  sandbox.onClose(() => taken.close());
  const { port } = taken.address();
  for (const [args, env, cause] of [
    [["--port", String(port)], {}, `port ${port} is in use. Give another with --port`],
    [["--port", "65536"], {}, "Expected a whole number up to 65535"],
    [[], { TETHER_WRAPPED: "session" }, "does not run inside a wrapped command"],
  ]) {
    expect(await sandbox.tether(["dashboard", ...args], { env })).toMatchObject({
      code: 1,
      stdout: "",
      stderr: expect.stringContaining(cause),
    });
  }
});

test("only --open opens a browser, by an address that works once, and it serves on if that fails", async () => {
  const sandbox = newSandbox();
  sandbox.write(`${sandbox.bin}/xdg-open`, `#!/bin/sh\necho "$1" >> ${sandbox.root}/opened\nexit 3\n`, 0o755);
  await startDashboard(sandbox);
  const dashboard = await startDashboard(sandbox, ["--open"]);
  await expect.poll(() => dashboard.stderr).toContain("could not open a browser");
  const opened = sandbox.read(`${sandbox.root}/opened`).trim();
  const { hash } = new URL(dashboard.url);
  const follow = async (url) => (await fetch(url, { redirect: "manual" })).headers.get("location");
  expect(opened).not.toContain(hash.slice("#token=".length));
  expect([await follow(`${opened}x`), await follow(opened), await follow(opened)]).toEqual([
    null,
    `/${hash}`,
    null,
  ]);
  expect((await ask(dashboard, "GET /")).statusCode).toBe(200);
});
