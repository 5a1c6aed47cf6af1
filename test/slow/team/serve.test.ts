import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { newSandbox } from "../../support/acting.ts";
import { layCable } from "../../support/cable.ts";
import { freePort } from "../../support/postgres.ts";
import { newTeam } from "../../support/served-team.ts";
import { submissionOf } from "../../support/team.ts";
import { openLink } from "../../support/team-link.ts";

async function serve(sandbox, args) {
  const run = sandbox.start(["tether", "team", "serve", "--port", "0", ...args]);
  await expect.poll(() => run.stdout).toMatch(/^http.*:\d+\n$/);
  return run.stdout.trim();
}

test("what cannot work is refused at the start, with no password in the message", async () => {
  const sandbox = newSandbox();
  const database = ["--database", `postgres://tether:hunter22@127.0.0.1:${await freePort()}/none`];
  const notPem = sandbox.write("empty.pem", "");
  const mistakes = [
    [database, 69, /cannot use the database: .*ECONNREFUSED.*running/],
    [[...database, "--host", "0.0.0.0", "--insecure"], 69, /cannot use the database/],
    [["--host", "0.0.0.0"], 1, /--tls-cert and --tls-key, or --insecure/],
    [[...database, "--host", ""], 1, /--insecure/],
    [[...database, "--tls-cert", notPem], 1, /both/],
    [[...database, "--tls-cert", notPem, "--tls-key", notPem], 1, /not in PEM form/],
    [[], 1, /TETHER_DATABASE_URL/],
    [["--database", "mysql://tether:hunter22@127.0.0.1/none"], 1, /not a PostgreSQL URL/],
    [["--database", "postgres://tether:hunter22@127.0.0.1:port/none"], 69, /Invalid URL/],
    [[...database, "--lease", "0"], 1, /from 1 to/],
  ];
  for (const [args, code, message] of mistakes) {
    const run = await sandbox.tether(["team", "serve", ...args]);
    expect(run).toMatchObject({ code, stdout: "", stderr: expect.stringMatching(message) });
    expect(run.stderr).not.toContain("hunter22");
  }
});

test("with a certificate it speaks TLS, and nothing else", async () => {
  const { sandbox, databaseUrl, token } = await newTeam({ replicas: 0 });
  const [cert, key] = [sandbox.path("cert.pem"), sandbox.path("key.pem")];
  const request =
    "req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=team -addext subjectAltName=IP:127.0.0.1";
  execFileSync("openssl", [...request.split(" "), "-out", cert, "-keyout", key], { stdio: "ignore" });
  const args = ["--database", databaseUrl, "--tls-cert", cert, "--tls-key", key];
  const url = await serve(sandbox, args);

  await expect(openLink(url, token)).rejects.toThrow(/self.signed/);
  await expect(openLink(url.replace("https", "http"), token)).rejects.toThrow();
  const link = await openLink(url, token, { tls: { ca: sandbox.read(cert) } });
  expect((await link.want("A", "x")).verdict).toBe("continue");
  const second = await sandbox.tether(["team", "serve", ...args, "--port", new URL(url).port]);
  expect(second).toMatchObject({ code: 1, stderr: expect.stringContaining("it is in use") });
});

test.each(["SIGTERM", "SIGINT"])(
  "on %s it takes nothing new, answers the move under way, and exits 0",
  async (signal) => {
    const team = await newTeam({ replicas: 1 });
    const [busy, idle] = [await team.link(), await team.link()];
    const lock = await team.lock();
    const wanting = busy.want("A", "x");
    await lock.untilAwaited();
    const ended = team.replicas[0].kill(signal);

    expect(await idle.closed).toBe(1001);
    expect((await team.get("/healthz")).status).toBe(503);
    await expect(team.link()).rejects.toThrow("503");
    await lock.release();
    expect([(await wanting).verdict, await busy.closed, (await ended).code]).toEqual(["continue", 1001, 0]);
    expect(await team.states()).toEqual({ A: "active" });
  },
);

test("it sits out an outage of the database, after which a move that failed is played", async () => {
  const team = await newTeam({ replicas: 1, ownPostgres: true });
  const link = await team.link();
  await link.want("A", "x");
  await team.postgres.stop();
  const move = { serial: 2, move: "submit", params: submissionOf("B", "x") };
  await expect(link.request("play", move)).rejects.toMatchObject({ exitCode: 69 });
  for (const path of ["/healthz", "/metrics"]) expect((await team.get(path)).status).toBe(503);
  await expect(team.link()).rejects.toThrow("503");

  await team.postgres.start();
  await expect.poll(async () => (await team.get("/healthz")).status).toBe(200);
  const again = await team.link(0, { entry: link.entry });
  expect(await again.request("play", move)).toMatchObject({ result: { verdict: "hold" } });
  // The database might have come back with an earlier history, so what it was told before is void.
  expect(await link.closed).toBe(1012);
  expect(team.replicas[0].run.stderr).not.toContain(team.postgres.password);
});

test("a database that goes silent fails a move, and does not hang it", async () => {
  const { sandbox, databaseUrl, token, postgres } = await newTeam({ replicas: 0 });
  const cable = await layCable(sandbox, databaseUrl);
  const relayed = databaseUrl.replace(`:${postgres.port}/`, `:${new URL(cable.url).port}/`);
  const url = await serve(sandbox, ["--database", relayed]);
  const link = await openLink(url, token);
  cable.jam();
  const health = fetch(`${url}/healthz`);
  await expect(link.want("A", "x")).rejects.toMatchObject({ exitCode: 69 });
  expect((await health).status).toBe(503);
  cable.plugIn();
  await expect.poll(() => link.want("A", "x")).toMatchObject({ verdict: "continue" });
});

test("a replica that freezes with the lock loses it, and its move is not acknowledged", async () => {
  const team = await newTeam();
  const [frozen, other] = [await team.link(0), await team.link(1)];
  const lock = await team.lock();
  const wanting = frozen.want("A", "x").catch((error) => error);
  await lock.untilAwaited();
  await team.replicas[0].kill("SIGSTOP");
  await lock.release();

  expect((await other.want("B", "x")).verdict).toBe("continue");
  await team.replicas[0].kill("SIGCONT");
  expect(await wanting).toMatchObject({ exitCode: 69 });
  expect((await frozen.want("A", "x")).verdict).toBe("hold");
});

test("a replica's connection that keeps the lock past the server's own timeouts is ended", async () => {
  const team = await newTeam({ replicas: 1 });
  const link = await team.link();
  await team.lock("tether");
  await expect.poll(() => link.want("A", "x")).toMatchObject({ verdict: "continue" });
});
