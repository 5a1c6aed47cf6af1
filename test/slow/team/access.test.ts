import { createHash } from "node:crypto";
import { request } from "node:http";
import { expect, test } from "vitest";
import { newTeam } from "../../support/served-team.ts";

const UPGRADE = {
  connection: "Upgrade",
  upgrade: "websocket",
  "sec-websocket-version": "13",
  "sec-websocket-key": Buffer.alloc(16).toString("base64"),
};

function ask(url, path, method, headers) {
  return new Promise((resolve, reject) => {
    const asking = request(url, { path, method, headers, agent: false }, async (response) => {
      const { date: _date, ...rest } = response.headers;
      resolve({ status: response.statusCode, headers: rest, body: (await response.toArray()).join("") });
    });
    asking.on("upgrade", ({ statusCode }, socket) => resolve({ status: socket.destroy() && statusCode }));
    asking.on("error", reject).end();
  });
}

test("a wrong, missing or revoked token gets the same bare 401 from everything but /healthz", async () => {
  const team = await newTeam({ replicas: 1 });
  const [url] = team.urls;
  const revoked = await team.addToken("gone");
  await team.revokeToken("gone");
  const hash = createHash("sha256").update(team.token).digest("hex");
  const bearers = [revoked, `tether_${"A".repeat(43)}`, team.token.slice(0, -1), hash, "", "' OR true --"];
  const credentials = [
    {},
    { authorization: team.token },
    ...bearers.map((each) => ({ authorization: `Bearer ${each}` })),
  ];
  const paths = [
    "/",
    "/metrics",
    "/link",
    "/nothing",
    "/healthz/",
    "/healthz/../metrics",
    `/metrics?token=${team.token}`,
  ];
  const requests = [...["GET", "HEAD", "POST", "OPTIONS"].map((method) => [method, {}]), ["GET", UPGRADE]];
  const refusal = { "www-authenticate": "Bearer", "content-length": "0", connection: "close" };
  for (const credential of credentials) {
    for (const [method, headers] of requests) {
      const answers = await Promise.all(
        paths.map((path) => ask(url, path, method, { ...headers, ...credential })),
      );
      expect(answers).toEqual(paths.map(() => ({ status: 401, headers: refusal, body: "" })));
    }
    expect(await ask(url, "/healthz", "GET", credential)).toMatchObject({ status: 200, body: "" });
  }

  const valid = { authorization: `Bearer ${team.token}` };
  const statuses = await Promise.all([
    ...["/metrics", "/link", "/nothing"].map((path) => ask(url, path, "GET", valid)),
    ...["/link", "/metrics"].map((path) => ask(url, path, "GET", { ...valid, ...UPGRADE })),
  ]);
  expect(statuses.map(({ status }) => status)).toEqual([200, 426, 404, 101, 404]);

  const traces = (await team.dump()) + (await team.replicas[0].kill("SIGTERM")).stderr;
  expect(traces).toContain(hash);
  for (const secret of [team.token, revoked, team.postgres.password]) expect(traces).not.toContain(secret);
});

test("revoking cuts a token's links on every replica, and its name's next token owns its intents", async () => {
  const team = await newTeam();
  const token = await team.addToken("laptop");
  const [first, second, bystander] = await Promise.all([
    team.link(0, { token }),
    team.link(1, { token }),
    team.link(),
  ]);
  await first.want("A", "x");
  await team.revokeToken("laptop");
  expect(await Promise.all([first.closed, second.closed])).toEqual([1008, 1008]);
  expect((await bystander.want("B", "x")).verdict).toBe("hold");

  const again = await team.link(0, { token: await team.addToken("laptop"), entry: first.entry });
  expect(again.entered.intents).toMatchObject([{ id: "A", state: "active" }]);
  // With no NOTIFY.
  await team.query("UPDATE tether.tokens SET revoked_at = now() WHERE name = 'laptop'");
  expect(await again.closed).toBe(1008);
});

test("a token is for the repositories that are named, or else the first that it is used in", async () => {
  const team = await newTeam({ replicas: 1 });
  const [plain, named] = await Promise.all([
    team.addToken("plain", { admin: true }),
    team.addToken("named", { scope: ["--repository", "git@example.com:A.git", "--repository", 'b "c"'] }),
  ]);
  const enter = (token, repository) =>
    team.link(0, { token, entry: { repository } }).then(
      () => repository,
      ({ exitCode }) => exitCode,
    );
  const raced = await Promise.all([enter(plain, "x"), enter(plain, "y")]);
  expect([
    ["x", 77],
    [77, "y"],
  ]).toContainEqual(raced);
  expect([await enter(plain, "x"), await enter(plain, "y")]).toEqual(raced);
  const tried = await Promise.all(["example.com/a", 'b "c"', "x"].map((name) => enter(named, name)));
  expect(tried).toEqual(["example.com/a", 'b "c"', 77]);

  const [kept, lost] = await Promise.all(
    ["x", "z"].map((repository) => team.link(0, { entry: { repository } })),
  );
  await team.scopeToken("ci", "--repository", "x");
  expect(await lost.closed).toBe(1008);
  expect((await kept.want("A", "x")).verdict).toBe("continue");
  await expect(team.link(0, { entry: lost.entry })).rejects.toThrow(/is for x, not for z.*token scope ci/);
});

test("a move that was waiting for the lock when its token was revoked is not played", async () => {
  const team = await newTeam({ replicas: 1 });
  const [link, later] = [await team.link(), await team.link(0, { token: await team.addToken("other") })];
  const lock = await team.lock();
  const wanting = link.want("A", "x").catch((error) => error);
  await lock.untilAwaited();
  await team.query("UPDATE tether.tokens SET revoked_at = now() WHERE name = 'ci'");
  await lock.release();
  expect(await wanting).toBeInstanceOf(Error);
  await later.want("B", "x");
  expect(await team.states()).toEqual({ B: "active" });
});

test("only its owner or an admin decides about an intent, and only its own clone works on it", async () => {
  const team = await newTeam({ replicas: 1 });
  const [other, admin] = await Promise.all([team.addToken("other"), team.addToken("ops", { admin: true })]);
  const [owner, elsewhere, boss] = await Promise.all([
    team.link(),
    team.link(),
    team.link(0, { token: admin }),
  ]);
  const namesake = await team.link(0, { token: other, entry: { ...owner.entry, developer: "ci" } });
  for (const id of "ABC") await owner.want(id, "x");

  for (const move of ["allow", "replan", "cancelHold", "release"])
    await expect(namesake.play(move, { intent: "B" })).rejects.toMatchObject({ exitCode: 77 });
  for (const link of [namesake, elsewhere, boss]) {
    await expect(link.end("A")).rejects.toMatchObject({ exitCode: 77 });
    await expect(link.want("A", "y")).rejects.toMatchObject({ exitCode: 77 });
  }
  expect(await team.states()).toEqual({ A: "active", B: "held", C: "held" });

  await elsewhere.play("allow", { intent: "B" });
  await boss.play("release", { intent: "C" });
  await namesake.want("D", "z");
  const acts = (await owner.request("log", { limit: 4 })).map(({ event, who }) => [event, who]);
  expect(acts.filter(([, who]) => who)).toEqual([
    ["allow", "ci"],
    ["release", "ops"],
    ["submit", "ci (other)"],
  ]);
});

test("tokens are added, listed and revoked, and each mistake says what to do", async () => {
  const { sandbox, databaseUrl } = await newTeam({ replicas: 0 });
  const token = (...args) => sandbox.tether(["team", "token", ...args, "--database", databaseUrl]);
  expect((await token("add", "ops@example.com", "--admin")).stdout).toMatch(/^tether_[\w-]{43}\n$/);
  expect((await token("revoke", "ci")).code).toBe(0);
  const mistakes = [
    [["add", "ops@example.com"], "has a token already"],
    [["add", "two words"], "1 to 64"],
    [["add", "x".repeat(65)], "1 to 64"],
    [["revoke", "ci"], "no token in use"],
    [["scope", "ci", "--all-repositories"], "no token in use"],
    [["scope", "ops@example.com"], "no repository is named"],
    [["add", "new", "--repository", ""], "takes an id"],
  ];
  for (const [args, advice] of mistakes)
    expect(await token(...args)).toMatchObject({
      code: 1,
      stdout: "",
      stderr: expect.stringContaining(advice),
    });
  expect(JSON.parse((await token("list", "--json")).stdout)).toEqual([
    {
      name: "ci",
      admin: false,
      repositories: null,
      created_at: expect.any(String),
      revoked_at: expect.any(String),
    },
    {
      name: "ops@example.com",
      admin: true,
      repositories: [],
      created_at: expect.any(String),
      revoked_at: null,
    },
  ]);
  expect((await token("list")).stdout).toMatch(
    /^ci +member +added .*, revoked .*\nops@example.com +admin +added /,
  );
});
