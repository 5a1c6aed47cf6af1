import fs from "node:fs";
import { userInfo } from "node:os";
import { rootCertificates } from "node:tls";
import { afterEach, expect, test, vi } from "vitest";
import { isLoopback } from "../../../../../src/system/settings/team/loopback.ts";
import {
  loadMembership,
  membershipSchema,
  ownName,
} from "../../../../../src/system/settings/team/membership.ts";
import { teamFilePath, writeTeamFile } from "../../../../../src/system/settings/team/team-file.ts";
import { saveToken } from "../../../../../src/system/settings/team/tokens.ts";
import { findWorkspace } from "../../../../../src/system/workspace.ts";
import { newSandbox } from "../../../../support/acting.ts";
import { folderOf, savedForms } from "../../../../support/scratch-folder.ts";

afterEach(() => vi.unstubAllEnvs());

const URL = "https://team.example";
const JOINED = { TETHER_MASTER_URL: URL, TETHER_TOKEN: "hunter2" };
const [AUTHORITY, OTHER_AUTHORITY] = rootCertificates;
const squeezed = (pem) => pem.replace(/\s/g, "");

function useEnvironment(env) {
  for (const name of Object.keys(process.env).filter((each) => /^TETHER_|^NODE_EXTRA|^GIT_/.test(each)))
    vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
}

/** A folder outside git, which is quick to make. */
function clone(env = {}, saved = undefined) {
  const worktree = folderOf({ "tether.yaml": "repository_id: shop" });
  const workspace = { worktree, stateFolder: `${worktree}/.tether` };
  useEnvironment({ XDG_CONFIG_HOME: `${worktree}/config`, ...env });
  if (saved) {
    const master = {
      url: URL,
      repository: "shop",
      insecure: false,
      ca: null,
      savedAt: workspace.stateFolder,
      ...saved,
    };
    writeTeamFile(workspace, { developer: "laptop", master });
    saveToken(master, "saved");
  }
  return workspace;
}

async function failure(workspace) {
  const error = await loadMembership(workspace).catch((thrown) => thrown);
  expect(error.message).not.toContain("hunter2");
  return `${error.exitCode} ${error.message}`;
}

test("a clone with no address has not joined, whatever else is set", async () => {
  const workspace = clone({ TETHER_MASTER_URL: undefined, TETHER_TOKEN: "a b" });
  expect(await loadMembership(workspace)).toBeUndefined();
  expect(ownName(workspace)).toBe(userInfo().username);
});

test("the environment comes before what was saved", async () => {
  const workspace = clone({}, {});
  const saved = {
    url: URL,
    token: "saved",
    repository: "shop",
    developer: "laptop",
    insecure: false,
    ca: null,
  };
  expect(membershipSchema.parse(await loadMembership(workspace))).toEqual(saved);
  expect(ownName(workspace)).toBe("laptop");
  const env = {
    TETHER_MASTER_URL: "https://other.example",
    TETHER_TOKEN: ' "new"\r\n',
    TETHER_DEVELOPER: "ci",
  };
  expect(await loadMembership(clone(env, {}))).toEqual({
    ...saved,
    url: "https://other.example",
    token: "new",
    developer: "ci",
  });
});

test.each([
  ["wss://Team.Example:443/", URL],
  [" <https://team.example:8443/tether//>\n", "https://team.example:8443/tether"],
  ["WS://localhost:7000", "http://localhost:7000"],
  ["http://[0:0::1]:7000/", "http://[::1]:7000"],
])("the address %j is %s", async (written, url) => {
  expect(await loadMembership(clone({ ...JOINED, TETHER_MASTER_URL: written }))).toMatchObject({ url });
});

test.each([
  [{ TETHER_MASTER_URL: "" }, /^69 TETHER_TOKEN is set, but TETHER_MASTER_URL is empty/],
  [{ TETHER_MASTER_URL: "hunter2" }, /^69 TETHER_MASTER_URL is not .* https:\/\/HOST/],
  [{ TETHER_MASTER_URL: "postgres://db.example/hunter2" }, /^69 .* is not/],
  [{ TETHER_MASTER_URL: "https://team.example:99999" }, /^69 .* is not/],
  [{ TETHER_MASTER_URL: "https://me:1/hunter2@team.example" }, /^69 .* a password/],
  [{ TETHER_MASTER_URL: "https://team.example?token=hunter2" }, /^69 .* a query/],
  [{ TETHER_MASTER_URL: "http://127.0.0.1.example.com" }, /^69 .* no TLS.*--insecure/],
  [{ TETHER_MASTER_URL: "ws://team.example", TETHER_INSECURE: "false" }, /^69 invalid TETHER_INSECURE/],
  [{ TETHER_TOKEN: "hunter2\r\nHost: a" }, /^77 TETHER_TOKEN is not a token/],
  [{ TETHER_TOKEN: "hunter2…" }, /^77 TETHER_TOKEN is not a token/],
  [{ TETHER_DEVELOPER: "a".repeat(65) }, /^1 invalid TETHER_DEVELOPER: .* 1 to 64/],
  [{ TETHER_DEVELOPER: "a\x1b[2J" }, /^1 invalid TETHER_DEVELOPER/],
  [{ TETHER_CA_FILE: "/absent.pem" }, /^69 invalid TETHER_CA_FILE: \/absent.pem does not exist/],
])("%j is refused", async (env, expected) => {
  expect(await failure(clone({ ...JOINED, ...env }))).toMatch(expected);
});

test("a clone whose id has changed since it joined goes no further", async () => {
  expect(await failure(clone({}, { repository: "before" }))).toMatch(
    /^69 .* as before, .* makes it shop.*tether init/,
  );
});

test("a saved token, waiver and authority serve only their address", async () => {
  expect((await loadMembership(clone({ TETHER_MASTER_URL: `${URL}:8443` }, {}))).token).toBeNull();
  const edited = clone({}, {});
  const path = teamFilePath(edited);
  fs.writeFileSync(path, fs.readFileSync(path, "utf8").replace("team.example", "other.example"));
  expect((await loadMembership(edited)).token).toBeNull();

  const waived = { url: "http://team.example", insecure: true };
  const elsewhere = { ...JOINED, TETHER_MASTER_URL: "http://other.example" };
  expect(await loadMembership(clone({}, waived))).toMatchObject(waived);
  expect(await failure(clone(elsewhere, waived))).toMatch(/^69 /);
  expect(await loadMembership(clone({ ...elsewhere, TETHER_INSECURE: "1" }))).toMatchObject({
    insecure: true,
  });

  const other = { ...JOINED, TETHER_MASTER_URL: "https://other.example" };
  expect((await loadMembership(clone({}, { ca: AUTHORITY }))).ca).toBe(AUTHORITY);
  expect((await loadMembership(clone(other, { ca: AUTHORITY }))).ca).toBeNull();
});

test.each(
  savedForms(`Our authority\n${AUTHORITY}\n-----BEGIN PRIVATE KEY-----\nAAAA\n-----END PRIVATE KEY-----`),
)("an authority saved %s gives its certificate alone, ahead of Node's", async (_form, content) => {
  const folder = folderOf({ ours: content, nodes: OTHER_AUTHORITY });
  const env = { ...JOINED, NODE_EXTRA_CA_CERTS: `${folder}/nodes` };
  const authorityWith = async (more) => squeezed((await loadMembership(clone({ ...env, ...more }))).ca);
  expect(await authorityWith({ TETHER_CA_FILE: `${folder}/ours` })).toBe(squeezed(AUTHORITY));
  expect(await authorityWith({})).toBe(squeezed(OTHER_AUTHORITY));
});

test.each([
  ["", /^69 .* is damaged.*--leave/],
  ["null", /^69 .* is damaged/],
  ['{"version": 1}', /^69 .* is damaged/],
  ['{"version": 2}', /^69 .* newer tether/],
  [Buffer.from([0xc3, 0x28]), /^69 cannot read/],
])("a team.json of %j is an error, and not a clone that has not joined", async (content, expected) => {
  const workspace = clone({}, {});
  fs.writeFileSync(teamFilePath(workspace), content);
  expect(await failure(workspace)).toMatch(expected);
  expect(ownName(workspace)).toBe(userInfo().username);
});

test("a repository is known by its declared id, else origin, else its only remote", async () => {
  const sandbox = newSandbox();
  useEnvironment({ ...JOINED, HOME: sandbox.home, XDG_CONFIG_HOME: sandbox.home });
  const workspace = await findWorkspace(sandbox.repo);
  const id = async () => (await loadMembership(workspace)).repository;
  expect(await failure(workspace)).toMatch(/^69 .* no remote. Put `repository_id: NAME` in .*tether.yaml/);

  sandbox.git("remote", "add", "backup", "../shop.git");
  expect(await id()).toBe(`${sandbox.root}/shop`);
  sandbox.git("remote", "add", "fork", "https://me:a/hunter2@git.example/shop");
  expect(await failure(workspace)).toMatch(/remotes \(backup, fork\)/);
  sandbox.git("remote", "rename", "fork", "origin");
  expect(await failure(workspace)).toMatch(/cannot make an id/);
  sandbox.git("remote", "set-url", "origin", "work:shop");
  sandbox.git("config", "url.https://me:hunter2@git.example/acme/.insteadOf", "work:");
  expect(await id()).toBe("git.example/acme/shop");

  sandbox.write("tether.yaml", "repository_id: 1.10");
  expect(await id()).toBe("1.10");
  sandbox.write("tether.yaml", "repository_id: https://me:hunter2@git.example/Upstream/shop.git");
  expect(await id()).toBe("git.example/upstream/shop");
});

test("loopback is only this machine", () => {
  const here = ["localhost", "LOCALHOST", "127.0.0.1", "127.9.8.7", "::1", "[::1]", "[::ffff:7f00:1]"];
  const beyond = [
    "",
    "0.0.0.0",
    "::",
    "128.0.0.1",
    "127.0.0.1.example.com",
    "localhost.example",
    "[localhost]",
  ];
  expect([...here, ...beyond].filter(isLoopback)).toEqual(here);
});
