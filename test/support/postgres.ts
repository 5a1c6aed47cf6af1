// A private PostgreSQL cluster in a scratch folder, on loopback, with its real durability settings.
import { execFile, spawn, spawnSync } from "node:child_process";
import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:net";
import { delimiter, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import pg from "pg";
import { PROJECT } from "./sandbox.mjs";

const SIGNALS = { fast: "SIGINT", immediate: "SIGQUIT" };
const ENV = { PATH: "/usr/bin:/bin", LC_ALL: "C" };
const run = promisify(execFile);

/** The variable in which the global set-up leaves its server's address. */
export const SHARED_POSTGRES = "TETHER_TEST_POSTGRES";

/** The run's one server, which nobody may stop. Outside a run, a new one that `owner` closes. */
export function sharedPostgres(owner) {
  const url = process.env[SHARED_POSTGRES];
  return url ? serverAt(url) : startPostgres(owner);
}

/** `owner` is a sandbox, or anything else with `onClose`. `settings` are PostgreSQL's. */
export async function startPostgres(owner, settings = {}) {
  const bin = findPrograms();
  const folder = scratchFolder();
  const data = join(folder, "data");
  const password = randomBytes(12).toString("hex");
  const port = await freePort();
  let server = null;

  const postgres = {
    ...serverAt(`postgres://tether:${password}@127.0.0.1:${port}/postgres`),
    get pid() {
      return server.pid;
    },
    async start() {
      const all = { listen_addresses: "127.0.0.1", port, unix_socket_directories: "", ...settings };
      const args = ["-D", data, ...Object.entries(all).flatMap((setting) => ["-c", setting.join("=")])];
      const child = spawn(join(bin, "postgres"), args, {
        ...asOwner(folder),
        stdio: ["ignore", "ignore", "pipe"],
      });
      server = Object.assign(child, { log: "", ended: once(child, "close") });
      child.stderr.on("data", (text) => {
        child.log += text;
      });
      while (!child.log.includes("ready to accept connections")) {
        if (child.exitCode !== null) throw new Error(`PostgreSQL did not start:\n${child.log}`);
        await sleep(10);
      }
    },
    /** `immediate` is a crash: nothing is flushed, and the next start recovers from the WAL. */
    async stop(mode = "immediate") {
      server?.kill(SIGNALS[mode]);
      await server?.ended;
    },
    async restart(mode) {
      await postgres.stop(mode);
      await postgres.start();
    },
  };
  owner.onClose(async () => {
    await postgres.stop();
    fs.rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
  });

  await run("tar", ["-xf", await blankCluster(bin), "-C", folder]);
  // The password is set before anything listens.
  const setting = run(join(bin, "postgres"), ["--single", "-F", "-D", data, "postgres"], asOwner(folder));
  setting.child.stdin.end(`ALTER ROLE tether PASSWORD '${password}'\n`);
  await setting;
  await postgres.start();
  return postgres;
}

function serverAt(url) {
  const { password, port } = new URL(url);
  async function query(text, values, databaseUrl = url) {
    const client = new pg.Client(databaseUrl);
    await client.connect();
    return (await client.query(text, values).finally(() => client.end())).rows;
  }
  return {
    url,
    password,
    port: Number(port),
    query,
    /** Returns its URL. */
    async addDatabase(options = "") {
      const name = `team_${randomBytes(6).toString("hex")}`;
      await query(`CREATE DATABASE ${name} ${options}`);
      return new URL(name, url).href;
    },
    /** Runs one of PostgreSQL's programs, and returns its output. */
    async run(program, args) {
      return (await run(join(findPrograms(), program), args, { env: ENV, maxBuffer: 2 ** 30 })).stdout;
    },
  };
}

/** A port below the range that the system gives out, which no outgoing connection takes during a restart. */
export async function freePort() {
  for (;;) {
    const port = 10_000 + Math.floor(Math.random() * 20_000);
    const probe = createServer().listen(port, "127.0.0.1");
    if (await once(probe, "listening").catch(() => false)) {
      await once(probe.close(), "close");
      return port;
    }
  }
}

function findPrograms() {
  const debian = fs.existsSync("/usr/lib/postgresql") ? fs.readdirSync("/usr/lib/postgresql") : [];
  const initdb = [
    ...(process.env.PATH ?? "").split(delimiter),
    spawnSync("pg_config", ["--bindir"], { encoding: "utf8" }).stdout?.trim(),
    ...debian.sort((a, b) => b - a).map((version) => `/usr/lib/postgresql/${version}/bin`),
  ]
    .filter(Boolean)
    .map((folder) => join(folder, "initdb"))
    .find((path) => fs.existsSync(path));
  if (initdb) return dirname(fs.realpathSync(initdb));
  throw new Error(
    "These tests need a PostgreSQL server, 14 or later. Run `sh scripts/set-up.sh postgresql`, or put its `initdb` on the PATH.",
  );
}

/** initdb takes seconds, so its result is kept. */
async function blankCluster(bin) {
  const build = `${bin} ${fs.statSync(join(bin, "postgres")).mtimeMs} ${process.getuid()}`;
  const name = `postgres-${createHash("sha256").update(build).digest("hex").slice(0, 12)}.tar`;
  const archive = join(PROJECT, "node_modules/.cache/tether", name);
  if (fs.existsSync(archive)) return archive;
  const folder = scratchFolder();
  try {
    const options = ["--username=tether", "--encoding=UTF8", "--locale=C", "--no-sync", "--wal-segsize=4"];
    await run(join(bin, "initdb"), ["-D", "data", ...options], asOwner(folder));
    fs.writeFileSync(join(folder, "data/pg_hba.conf"), "host all all 127.0.0.1/32 scram-sha-256\n");
    fs.mkdirSync(dirname(archive), { recursive: true });
    const staging = `${archive}.${randomBytes(4).toString("hex")}`;
    await run("tar", ["-cf", staging, "-C", folder, "data"]);
    fs.renameSync(staging, archive);
    return archive;
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

function scratchFolder() {
  const folder = fs.mkdtempSync("/tmp/tether-postgres-");
  const { uid, gid } = asOwner(folder);
  if (uid) fs.chownSync(folder, uid, gid);
  return folder;
}

/** PostgreSQL refuses to run as root. */
function asOwner(cwd) {
  const id = (flag) => Number(spawnSync("id", [flag, "nobody"], { encoding: "utf8" }).stdout);
  return { cwd, env: ENV, ...(process.getuid() === 0 && { uid: id("-u"), gid: id("-g") }) };
}
