import { expect, test } from "vitest";
import { arrange } from "../../../src/system/sandbox/rules.ts";
import { seatbelt } from "../../../src/system/sandbox/seatbelt.ts";

const ROOT = '/Users/me/a "quoted) folder';
const RULES = arrange([
  { path: `${ROOT}/.git/config`, access: "read", isPinned: true },
  { path: `${ROOT}/.env`, access: "hidden" },
  { path: ROOT, access: "write" },
]);

test("paths are parameters, and an inner rule follows the one that it overrides", () => {
  const [program, flag, profile, ...rest] = seatbelt(RULES, true);
  expect([program, flag]).toEqual(["/usr/bin/sandbox-exec", "-p"]);
  const paths = ["", "/.env", "/.git", "/.git/config"];
  expect(rest).toEqual([...paths.map((path, index) => `-DPATH_${index}=${ROOT}${path}`), "--"]);
  expect(profile).not.toContain("quoted");
  expect(profile.split("(").length).toBe(profile.split(")").length);
  const statements = [
    "(version 1)\n(deny default)",
    "(allow network*)",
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
  const allowed = seatbelt(RULES, false)[2].match(/^\(allow network.*/gm);
  expect(allowed.filter((line) => !/"localhost:\*"|unix-socket \(subpath/.test(line))).toEqual([]);
});
