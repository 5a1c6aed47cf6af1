import { expect, test } from "vitest";
import { linkedWorktrees, takenEntries } from "../../../../src/system/sandbox/mac-temporary.ts";
import { arrange } from "../../../../src/system/sandbox/rules.ts";
import { seatbelt } from "../../../../src/system/sandbox/seatbelt.ts";
import { scratch } from "../../../support/confined.ts";

const ROOT = '/Users/me/a "quoted) folder';
const RULES = arrange([
  { path: `${ROOT}/.git/config`, access: "read", isPinned: true },
  { path: `${ROOT}/.env`, access: "hidden" },
  { path: ROOT, access: "write" },
]);

test("paths are parameters, and an inner rule follows the one that it overrides", () => {
  const [program, flag, profile, ...rest] = seatbelt(RULES, { network: true, othersPaths: [`${ROOT} too`] });
  expect([program, flag]).toEqual(["/usr/bin/sandbox-exec", "-p"]);
  const paths = ["", "/.env", "/.git", "/.git/config"];
  expect(rest).toEqual([
    `-DOTHER_0=${ROOT} too`,
    ...paths.map((path, index) => `-DPATH_${index}=${ROOT}${path}`),
    "--",
  ]);
  expect(profile).not.toContain("quoted");
  expect(profile.split("(").length).toBe(profile.split(")").length);
  const statements = [
    "(version 1)\n(deny default)",
    "(allow network*)",
    '(subpath "/private/tmp")',
    '(deny file-read* file-write* (regex #"^/private/tmp/tether-sandbox-"))',
    '(deny file-write* (subpath (param "OTHER_0")))',
    '(allow file-read* file-write* (subpath (param "PATH_0")))',
    '(deny file-read* file-write* (subpath (param "PATH_1")))',
    '(deny network-outbound (remote unix-socket (subpath (param "PATH_1"))))',
    '(deny file-write-unlink (literal (param "PATH_2")))',
    '(deny file-write* (subpath (param "PATH_3")))',
  ];
  const places = statements.map((statement) => profile.indexOf(statement));
  expect(places).not.toContain(-1);
  expect(places).toEqual(places.toSorted((one, other) => one - other));
});

test("with the network off, only loopback and sockets in writable folders are allowed", () => {
  const allowed = seatbelt(RULES, { network: false, othersPaths: [] })[2].match(/^\(allow network.*/gm);
  expect(allowed.filter((line) => !/"localhost:\*"|unix-socket \(subpath/.test(line))).toEqual([]);
});

test("under /var/folders, only what mktemp, xcrun and clang make can be written", () => {
  const profile = seatbelt([], { network: true, othersPaths: [] })[2];
  const patterns = [...profile.matchAll(/#"(\^\/private\/var\/folders.*?)"/g)].map(([, text]) =>
    RegExp(text),
  );
  const isAllowed = (path) =>
    patterns.some((pattern) => pattern.test(`/private/var/folders/zz/abc_123/${path}`));
  const needed = [
    "T/tmp.Ab3dEf9h",
    "T/build.Ab3dEf9hIj/a/b",
    "T/xcrun_db-cZTiPW1A",
    "C/clang/ModuleCache/a.pcm",
  ];
  const others = ["T", "T/checkout/tmp.Ab3dEf9h", "T/com.apple.launchd", "C/com.apple.Safari/a", "0/a"];
  expect([...needed, ...others].filter(isAllowed)).toEqual(needed);
});

test("folders that are in the shared places already, and linked worktrees, are someone else's", () => {
  const paths = ["tmp/clone/a", "tmp/loose.txt", "T/tmp.Ab3dEf9h/a", "T/tmp.Ab3dEf9i", "T/never-writable/a"];
  const box = scratch({ files: Object.fromEntries(paths.map((path) => [path, ""])) });
  expect(takenEntries(box.path("tmp"), box.path("T"))).toEqual([
    box.path("tmp/clone"),
    box.path("T/tmp.Ab3dEf9h"),
  ]);
  const worktree = box.addWorktree("feature");
  expect(linkedWorktrees(box.path(".git"))).toEqual([worktree]);
});
