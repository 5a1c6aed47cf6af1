import { expect, onTestFinished, test } from "vitest";
import { openTeamDatabase } from "../../../../src/team/postgres/migrations.ts";
import { readDatabaseStatus } from "../../../../src/team/postgres/repository-rows.ts";
import { listTokens } from "../../../../src/team/postgres/token-store.ts";
import { PROJECT } from "../../../support/sandbox.mjs";
import { PLAYER, useStores } from "../../../support/stores.ts";
import { teamOn } from "../../../support/team.ts";

const stores = useStores();

async function open(url) {
  const opened = await openTeamDatabase(url);
  onTestFinished(() => opened.database.close());
  return opened;
}

async function restored(format = 1) {
  const url = await stores.server.addDatabase();
  const dump = `${PROJECT}/fixtures/database/team-format-${format}.sql`;
  await stores.server.run("psql", ["--no-psqlrc", "--set=ON_ERROR_STOP=1", "--file", dump, url]);
  return url;
}

test("replicas that start together agree on one team, and keep to their own schema", async () => {
  const url = await stores.server.addDatabase();
  const opened = await Promise.all(Array.from({ length: 6 }, () => open(url)));
  expect(new Set(opened.map(({ team }) => team)).size).toBe(1);
  const schemas = "SELECT DISTINCT schemaname FROM pg_stat_user_tables";
  expect(await stores.server.query(schemas, [], url)).toEqual([{ schemaname: "tether" }]);
});

test.each([1, 2])("a database in format %i keeps its tokens, its holds and its log", async (format) => {
  const { database } = await open(await restored(format));
  const repositories = format === 1 ? null : ["example.com/shop"];
  expect(await listTokens(database)).toMatchObject([{ name: "ci", repositories, revokedAt: null }]);
  const store = stores.postgres("example.com/shop", { database });
  const agents = teamOn(store, PLAYER);
  expect(await agents.active()).toBe("A");
  await agents.end("A");
  expect(await agents.active()).toBe("B");
  await store.forget("A", PLAYER);
  expect(JSON.stringify(await store.log({ limit: 100 }))).not.toContain("A wants");
  expect(await store.verifyLog()).toMatchObject({ intents: 3, problems: [] });
});

test("a newer format is refused, at the start and by a replica that is running", async () => {
  const url = await restored();
  const { database } = await open(url);
  await database.query("UPDATE tether.team SET format = 99");
  const agents = teamOn(stores.postgres("example.com/shop", { database }), PLAYER);
  for (const use of [() => open(url), () => readDatabaseStatus(database), () => agents.want("D", "z")])
    await expect(use()).rejects.toMatchObject({
      exitCode: 69,
      message: expect.stringMatching(/format 99.*Upgrade/),
    });
});

test("a role that owns only the schema will do", async () => {
  const url = await stores.server.addDatabase();
  await stores.server.query(
    "CREATE ROLE modest LOGIN PASSWORD 'modest'; CREATE SCHEMA tether AUTHORIZATION modest",
    undefined,
    url,
  );
  const { database } = await open(url.replace(/\/\/.*@/, "//modest:modest@"));
  expect(await listTokens(database)).toEqual([]);
});

test("a database that could not hold every plan is refused", async () => {
  const url = await stores.server.addDatabase("ENCODING LATIN1 TEMPLATE template0");
  await expect(open(url)).rejects.toThrow(/LATIN1.*createdb/);
});
