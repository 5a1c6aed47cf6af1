// Two tethers that share a clone and a runtime folder, and cannot see each other's processes.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { expect, test } from "vitest";
import { intents, isGone, newSandbox, reaches, SIGN_IN, startColleague } from "../support/acting.ts";

const UNSHARE = ["unshare", "--map-current-user", "--pid", "--fork", "--kill-child"];
const canUnshare = spawnSync(UNSHARE[0], [...UNSHARE.slice(1), "--mount-proc", "true"]).status === 0;

test.skipIf(!canUnshare).each([
  ["its own /proc", [...UNSHARE, "--mount-proc"]],
  ["the outer /proc", UNSHARE],
])("from a namespace with %s, nothing outside is taken for dead, or signalled", async (_name, unshare) => {
  const sandbox = newSandbox();
  const apart = (...args) => sandbox.start([...unshare, "tether", ...args]).ended;
  const holder = await startColleague(sandbox, SIGN_IN);
  const launches = () => fs.readdirSync(`${sandbox.root}/run/tether`).filter((name) => /^shim/.test(name));
  const before = launches();

  expect(await apart("wrap", "--plan", "Write the manual", "true")).toMatchObject({ code: 0 });
  expect(launches()).toEqual(before);
  const sessions = JSON.parse((await apart("list", "--json")).stdout);
  expect(sessions.map(({ state }) => state)).toEqual(["COMPLETED", "RUNNING"]);
  const refusal = { code: 1, stderr: expect.stringContaining("cannot be signalled from here") };
  expect(await apart("stop", holder.intent.id)).toMatchObject(refusal);
  expect(await apart("master", "stop")).toMatchObject(refusal);
  expect(isGone(holder.pid)).toBe(false);
});

test.skipIf(!canUnshare)(
  "an agent in another namespace outlives a master, and its death is noticed",
  async () => {
    const sandbox = newSandbox();
    await sandbox.tether(["master", "start"]);
    const wrap = ["tether", "wrap", "--plan", "Work apart", "sh", "-c", "echo started; cat"];
    const holder = sandbox.start([...UNSHARE, "--mount-proc", ...wrap], { input: null });
    await expect.poll(() => holder.stdout).toBe("started\n");
    await sandbox.tether(["master", "stop"]);
    expect(await intents(sandbox)).toMatchObject([{ state: "active" }]);
    holder.kill("SIGKILL");
    await reaches(sandbox, "Work apart", "closed");
    expect(await sandbox.json(["list"])).toMatchObject([{ state: "FAILED" }]);
  },
);
