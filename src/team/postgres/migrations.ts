// The team's tables, all in the schema `tether`. Append to the list, and never edit a released entry.
import { ExitCode, TetherError } from "../../core/errors.ts";
import { DatabaseFailure, type Sql, TeamDatabase } from "./database.ts";

const MIGRATIONS = [
  `
  CREATE TABLE tether.team (
    one boolean PRIMARY KEY DEFAULT true CHECK (one),
    id uuid NOT NULL DEFAULT gen_random_uuid(),
    format integer NOT NULL
  );
  INSERT INTO tether.team (format) VALUES (0);

  CREATE TABLE tether.tokens (
    hash text PRIMARY KEY,
    name text NOT NULL,
    is_admin boolean NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    revoked_at timestamptz
  );
  CREATE UNIQUE INDEX tokens_in_use ON tether.tokens (name) WHERE revoked_at IS NULL;

  CREATE TABLE tether.repositories (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text NOT NULL UNIQUE,
    version bigint NOT NULL DEFAULT 0,
    last_ordinal bigint NOT NULL DEFAULT 0,
    head_seq bigint NOT NULL DEFAULT 0,
    head_hash text
  );

  CREATE TABLE tether.intents (
    repository bigint NOT NULL,
    id text COLLATE "C" NOT NULL,
    ordinal bigint NOT NULL,
    version bigint NOT NULL,
    site text,
    state text NOT NULL,
    unmerged_since bigint,
    record text NOT NULL,
    PRIMARY KEY (repository, id)
  );
  CREATE INDEX intents_by_version ON tether.intents (repository, version);
  CREATE INDEX intents_counted ON tether.intents (repository) WHERE state IN ('active', 'held', 'unmerged');

  CREATE TABLE tether.links (
    repository bigint NOT NULL,
    site text NOT NULL,
    id uuid NOT NULL,
    serial bigint NOT NULL,
    leased_until bigint NOT NULL,
    PRIMARY KEY (repository, site, id)
  );

  CREATE TABLE tether.log (
    repository bigint NOT NULL,
    seq bigint NOT NULL,
    at bigint NOT NULL,
    intent text COLLATE "C" NOT NULL,
    event text NOT NULL,
    actor text NOT NULL,
    who text,
    state text NOT NULL,
    message text NOT NULL,
    detail text NOT NULL,
    hash text NOT NULL,
    PRIMARY KEY (repository, seq)
  );
  CREATE INDEX log_by_intent ON tether.log (repository, intent, seq);
  CREATE FUNCTION tether.keep_log() RETURNS trigger LANGUAGE plpgsql
    AS $$ BEGIN RAISE EXCEPTION 'the log is append-only'; END $$;
  CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON tether.log
    FOR EACH STATEMENT EXECUTE FUNCTION tether.keep_log();`,
  // A token's repositories are null if it is for all of them, as every token of format 1 was.
  `
  ALTER TABLE tether.tokens ADD COLUMN repositories text[];

  CREATE OR REPLACE FUNCTION tether.keep_log() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    IF TG_OP = 'UPDATE' AND current_setting('tether.forgetting', true) = 'on' THEN RETURN NULL; END IF;
    RAISE EXCEPTION 'the log is append-only';
  END $$;`,
];

/** The advisory lock's key: "tether" in ASCII. */
const MIGRATION_LOCK = 0x746574686572;

/** Connects, and brings the tables up to date. `team` is the same for all who use this database. */
export async function openTeamDatabase(url: string): Promise<{ database: TeamDatabase; team: string }> {
  const database = new TeamDatabase(url);
  try {
    return { database, team: await database.transaction(migrate) };
  } catch (error) {
    void database.close();
    if (!(error instanceof DatabaseFailure)) throw error;
    throw new TetherError(
      `cannot use the database: ${error.why}. Check that PostgreSQL is running, and the URL in --database or TETHER_DATABASE_URL.`,
      ExitCode.masterUnreachable,
    );
  }
}

/** Throws if the tables are too new. A later release may migrate them under a replica that is running. */
export function requireKnownFormat(format: number): void {
  if (format <= MIGRATIONS.length) return;
  throw new TetherError(
    `the team's database is in format ${format}, and this tether knows only ${MIGRATIONS.length}. Upgrade tether on the team master.`,
    ExitCode.masterUnreachable,
  );
}

async function migrate(sql: Sql): Promise<string> {
  await sql.query("SELECT pg_advisory_xact_lock($1)", [MIGRATION_LOCK]);
  const format = await prepare(sql);
  requireKnownFormat(format);
  for (const [index, migration] of MIGRATIONS.entries()) {
    if (index < format) continue;
    await sql.query(migration);
    await sql.query("UPDATE tether.team SET format = $1", [index + 1]);
  }
  const [team] = await sql.query<{ id: string }>("SELECT id FROM tether.team");
  if (!team) throw new DatabaseFailure("the table tether.team is empty");
  return team.id;
}

/**
 * Creates the schema if it is missing, and returns the present format. A role that was given the schema need
 * not have the right to create one.
 */
async function prepare(sql: Sql): Promise<number> {
  const [found] = await sql.query<{ encoding: string; hasSchema: boolean; hasTables: boolean }>(`
    SELECT current_setting('server_encoding') AS encoding,
      EXISTS (SELECT FROM pg_namespace WHERE nspname = 'tether') AS "hasSchema",
      EXISTS (SELECT FROM pg_tables WHERE schemaname = 'tether' AND tablename = 'team') AS "hasTables"`);
  if (found?.encoding !== "UTF8") {
    throw new TetherError(
      `the database's encoding is ${found?.encoding}, which cannot hold every plan. Make one with \`createdb --encoding UTF8 --template template0\`.`,
    );
  }
  if (!found.hasSchema) await sql.query("CREATE SCHEMA tether");
  if (!found.hasTables) return 0;
  return (await sql.query<{ format: number }>("SELECT format FROM tether.team"))[0]?.format ?? 0;
}
