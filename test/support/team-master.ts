// A team master as it is run: replicas of the built command, on a real PostgreSQL.
import { setTimeout as sleep } from "node:timers/promises";
import { openTeamDatabase } from "../../src/team/postgres/migrations.ts";
import { issueToken } from "../../src/team/server/tokens.ts";
import { freePort, sharedPostgres, startPostgres } from "./postgres.ts";

/** `args` go to `tether team serve`. A test that stops PostgreSQL asks for its `ownPostgres`. */
export async function startTeam(
  sandbox,
  { replicas: count = 2, args = [], env = {}, ownPostgres = false } = {},
) {
  const postgres = await (ownPostgres ? startPostgres : sharedPostgres)(sandbox);
  const databaseUrl = await postgres.addDatabase();
  const options = { env: { ...env, TETHER_DATABASE_URL: databaseUrl } };
  const replicas = await Promise.all(
    Array.from({ length: count }, () => startReplica(sandbox, args, options)),
  );

  async function token(...words) {
    const { code, stdout, stderr } = await sandbox.tether(["team", "token", ...words], options);
    if (code !== 0) throw new Error(`tether team token ${words.join(" ")} exited with ${code}: ${stderr}`);
    return stdout.trim();
  }

  return {
    postgres,
    databaseUrl,
    replicas,
    urls: replicas.map(({ url }) => url),
    addToken: (name, { admin = false, scope = [] } = {}) =>
      token("add", name, ...scope, ...(admin ? ["--admin"] : [])),
    /** The same without the command, for a test that only needs a member. A null scope is all repositories. */
    async issueToken(name, repositories = []) {
      const { database } = await openTeamDatabase(databaseUrl);
      return issueToken(database, { name, isAdmin: false, repositories }).finally(() => database.close());
    },
    scopeToken: (name, ...scope) => token("scope", name, ...scope),
    revokeToken: (name) => token("revoke", name),
    query: (text, values) => postgres.query(text, values, databaseUrl),
    dump: () => postgres.run("pg_dump", ["--no-owner", databaseUrl]),
  };
}

async function startReplica(sandbox, args, options) {
  const port = await freePort();
  const replica = {
    /** `run` is its latest process, as `sandbox.start` gives it. */
    async start() {
      const run = sandbox.start(["tether", "team", "serve", "--port", String(port), ...args], options);
      while (!run.stdout.endsWith("\n")) {
        if (run.code !== undefined)
          throw new Error(`tether team serve exited with ${run.code}: ${run.stderr}`);
        await sleep(10);
      }
      Object.assign(replica, { run, url: run.stdout.trim() });
    },
    /** Resolves to the run once it has ended; at once for SIGSTOP and SIGCONT. */
    async kill(signal = "SIGKILL") {
      replica.run.kill(signal);
      return ["SIGSTOP", "SIGCONT"].includes(signal) ? replica.run : replica.run.ended;
    },
  };
  await replica.start();
  return replica;
}
