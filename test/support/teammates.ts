// Clones of one repository, each with a home of its own and a cable to a replica of a team master.
import fs from "node:fs";
import { expect } from "vitest";
import { loadSqlite } from "../../src/store/sqlite.ts";
import { intents, newSandbox } from "./acting.ts";
import { startBareAgent } from "./bare-agent.ts";
import { layCable } from "./cable.ts";
import { SHOP } from "./shop.ts";
import { startTeam } from "./team-master.ts";

const REPOSITORY = "example.com/shop/shop";
/** One repository, as each teammate spells it. */
const REMOTES = ["git@example.com:shop/shop.git", "https://deploy:hunter2-pass@example.com/shop/shop"];

/** The teammates are called `desk` and `laptop`. Each has its own replica if there are two. `args` go to `tether team serve`. */
export async function openTeam({ files = SHOP, args = [], replicas = 2, ownPostgres } = {}) {
  const upstream = newSandbox({ files });
  upstream.git("config", "receive.denyCurrentBranch", "updateInstead");
  const team = await startTeam(upstream, { replicas, args, ownPostgres });

  async function join(name, index) {
    const sandbox = newSandbox({ files: {}, git: false });
    sandbox.git("clone", upstream.repo, ".");
    // `origin` only names the repository, and git is kept from reaching that address when a waiter fetches.
    sandbox.git("remote", "add", "hub", upstream.repo);
    sandbox.git("remote", "set-url", "origin", REMOTES[index]);
    for (const protocol of ["ssh", "https"]) sandbox.git("config", `protocol.${protocol}.allow`, "never");
    sandbox.git("switch", "-c", name);
    const cable = await layCable(upstream, team.urls[index % replicas]);
    const token = await team.issueToken(name);
    const joined = await sandbox.tether(["init", "--developer", name, "--master-url", cable.url], {
      input: token,
    });
    expect(joined).toMatchObject({ code: 0, stdout: expect.stringContaining(REPOSITORY) });
    const membership = {
      url: cable.url,
      token,
      repository: REPOSITORY,
      developer: name,
      insecure: false,
      ca: null,
    };
    return Object.assign(sandbox, {
      cable,
      token,
      joined: { membership, teamFile: sandbox.read(".git/tether/team.json") },
      agent: (summary, settings) => startBareAgent(sandbox, summary, { team: membership, ...settings }),
      intentOf: async (summary) => (await intents(sandbox)).findLast((intent) => intent.summary === summary),
      masterPid: () =>
        JSON.parse(fs.readFileSync(sandbox.path(".git/tether/master.json"), "utf8")).process.pid,
      keptMarks() {
        const database = new (loadSqlite())(sandbox.path(".git/tether/tether.db"), { readonly: true });
        const lists = database.prepare("SELECT marks FROM kept_marks").pluck().all();
        database.close();
        return lists.flatMap((list) => JSON.parse(list));
      },
      publish() {
        sandbox.commit();
        sandbox.git("push", "hub", "HEAD:main");
        sandbox.git("fetch", "hub");
      },
      pull: () => sandbox.git("pull", "--no-rebase", "--no-edit", "hub", "main"),
    });
  }

  const [desk, laptop] = await Promise.all(["desk", "laptop"].map(join));
  return { team, upstream, desk, laptop };
}
