import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { confined, scratch } from "../../support/confined.ts";

const MODES = ["read-only", "workspace-write", "full-access"];

async function listen(box, ...address) {
  const server = createServer((socket) => socket.on("error", () => {}).end()).listen(...address);
  await once(server, "listening");
  box.onClose(() => server.close());
  return server.address();
}
const connect = (...address) =>
  `node -e 'net.connect(...${JSON.stringify(address)}).on("error", () => process.exit(9)).resume()'`;

test.each([true, false])("npm installs and tests a package (in git: %s)", async (git) => {
  const manifest = { scripts: { test: "node test.js" }, dependencies: { dep: "file:dep.tgz" } };
  const box = scratch({
    git,
    files: {
      "package.json": JSON.stringify(manifest),
      "test.js": 'console.log(require("dep"), fs = require("fs").mkdtempSync(require("os").tmpdir() + "/t"))',
      "package/package.json": '{"name": "dep", "version": "1.0.0"}',
      "package/index.js": 'module.exports = "installed"',
    },
  });
  execFileSync("tar", ["czf", "dep.tgz", "package"], { cwd: box.repo });
  const { sh } = await confined(box, "workspace-write", { network: false });
  const result = await sh("npm install --offline --no-audit --silent && npm test --silent");
  expect(result).toMatchObject({ exitCode: 0, output: expect.stringMatching(/^installed \/tmp\/t/) });
  expect(fs.existsSync(join(box.home, ".npm/_cacache"))).toBe(true);
});

test("reaches a linked node_modules and a skill's programs, wherever they lie", async () => {
  const elsewhere = scratch({ git: false, files: { "modules/dep/index.js": "console.log('linked')" } });
  const box = scratch();
  fs.symlinkSync(elsewhere.path("modules"), box.path("node_modules"));
  const tool = box.write(join(box.home, ".config/tether/skills/s/bin/git"), "#!/bin/sh\necho skill", 0o755);
  const { sh } = await confined(box, "read-only", { extraPath: [dirname(tool)] });
  expect((await sh(`git; node -e 'require("dep")'`)).output).toBe("skill\nlinked\n");
});

test("a cache setting opens neither the home folder nor a read-only workspace", async () => {
  const box = scratch({ files: { "cache/a": "" } });
  const env = { ...box.env, PIP_CACHE_DIR: box.home, UV_CACHE_DIR: box.path("cache"), GOCACHE: box.root };
  const { sh } = await confined(box, "read-only", { env });
  expect((await sh("touch ~/a || touch cache/a || touch ../a")).exitCode).toBe(1);
});

test.each([...MODES, "none"])(
  "only a policy withholds keys and the SSH agent, and none gives tether's secrets: %s",
  async (mode) => {
    const box = scratch();
    const secrets = [
      "OPENAI_API_KEY",
      "ANTHROPIC_AUTH_TOKEN",
      "CLAUDE_CODE_OAUTH_TOKEN",
      "SSH_AUTH_SOCK",
      "OURS",
    ];
    const all = [...secrets, "TETHER_TOKEN", "TETHER_DATABASE_URL", "KEPT"];
    const env = { ...box.env, ...Object.fromEntries(all.map((name) => [name, "marked"])) };
    const { sh } = await confined(box, mode, { env, secretVariables: ["OURS"] });
    const { output } = await sh("env | sed -n 's/=marked$//p'");
    expect(output.trim().split("\n").sort()).toEqual([...(mode === "none" ? secrets : []), "KEPT"].sort());
  },
);

test.each(MODES)("under %s, the network is on unless turned off", async (mode) => {
  const box = scratch();
  const { port } = await listen(box, 0, "127.0.0.1");
  const script = connect(port, "127.0.0.1");
  expect((await (await confined(box, mode)).sh(script)).exitCode).toBe(0);
  expect((await (await confined(box, mode, { network: false })).sh(script)).exitCode).toBe(9);
});

test("the sockets of the master and the SSH agent are out of reach, and root has no powers", async () => {
  const box = scratch();
  const [master, agent, ordinary] = ["other/tether/m.sock", "agent.sock", "db.sock"].map((name) =>
    join(box.root, name),
  );
  fs.mkdirSync(dirname(master), { recursive: true });
  for (const socket of [master, agent, ordinary]) await listen(box, socket);
  box.write(".git/tether/master.json", JSON.stringify({ socketPath: master }));
  const { sh } = await confined(box, "workspace-write", { env: { ...box.env, SSH_AUTH_SOCK: agent } });
  const script = [master, agent, ordinary].map((socket) => `${connect(socket)}; echo $?`).join("\n");
  expect((await sh(script)).output).toBe("9\n9\n0\n");
  expect((await sh("grep -E 'Cap(Eff|Prm)' /proc/self/status")).output).toMatch(/^(Cap...:\t0+\n){2}$/);
});

test("without bubblewrap, only full access with the network opens", async () => {
  const box = scratch();
  box.write("bin/bwrap", "#!/bin/sh\n", 0o755);
  const env = { ...box.env, PATH: `${box.path("bin")}:${box.bin}` };
  await expect(confined(box, "read-only", { env })).rejects.toMatchObject({
    exitCode: 1,
    message: expect.stringMatching(/apt install bubblewrap.*`--sandbox full-access`\.$/s),
  });
  await expect(confined(box, "full-access", { env, network: false })).rejects.toThrow(
    "without `--no-network`",
  );
  expect((await (await confined(box, "full-access", { env })).sh("echo ran")).output).toBe("ran\n");
});

test.each([
  ["No permissions to create new namespace", "max_user_namespaces"],
  ["setting up uid map: Permission denied", "AppArmor"],
  ["Can't mount proc on /newroot/proc: Operation not permitted", "systempaths=unconfined"],
])('bubblewrap\'s "%s" is refused with its fix', async (complaint, fix) => {
  const box = scratch();
  const bwrap = box.write(join(box.bin, "bwrap"), '#!/bin/sh\nPATH=/usr/bin:/bin exec bwrap "$@"', 0o755);
  const { sh } = await confined(box);
  box.write(bwrap, `#!/bin/sh\necho "bwrap: ${complaint}" >&2; exit 1`);
  expect(await sh("true")).toMatchObject({
    ending: "not started",
    exitCode: null,
    output: `bwrap: ${complaint}`,
  });
  await expect(confined(box)).rejects.toThrow(new RegExp(`${complaint}.*${fix}.*--sandbox full-access`, "s"));
});
