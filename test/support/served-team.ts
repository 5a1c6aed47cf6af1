// For tests that speak to a team master directly.
import pg from "pg";
import { expect } from "vitest";
import { newSandbox } from "./acting.ts";
import { openLink } from "./team-link.ts";
import { startTeam } from "./team-master.ts";

/** A team, with a token for `ci` that is for all repositories. */
export async function newTeam(options = {}) {
  const sandbox = newSandbox({ files: {} });
  const team = await startTeam(sandbox, options);
  const token = await team.issueToken("ci", null);

  async function link(replica = 0, { token: own = token, ...rest } = {}) {
    const opened = await openLink(team.urls[replica], own, rest);
    sandbox.onClose(opened.close);
    return opened;
  }

  /** Takes every repository's lock, as a replica would. */
  async function lock(name = "test") {
    const client = new pg.Client({ connectionString: team.databaseUrl, application_name: name });
    await client.on("error", () => {}).connect();
    sandbox.onClose(() => client.end());
    await client.query("BEGIN; SELECT FROM tether.repositories FOR UPDATE");
    const waiting =
      "SELECT FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = current_database()";
    return {
      untilAwaited: () => expect.poll(async () => (await team.query(waiting)).length).toBeGreaterThan(0),
      release: () => client.query("COMMIT"),
    };
  }

  const states = async () =>
    Object.fromEntries(
      (await team.query("SELECT id, state FROM tether.intents")).map((row) => [row.id, row.state]),
    );
  const get = (path, bearer = token) =>
    fetch(`${team.urls[0]}${path}`, { headers: { authorization: `Bearer ${bearer}` } });
  return { ...team, sandbox, token, link, lock, states, get };
}
