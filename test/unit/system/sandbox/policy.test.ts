import { expect, test } from "vitest";
import { TetherError } from "../../../../src/core/errors.ts";
import { SandboxPolicy } from "../../../../src/system/sandbox/policy.ts";

const { readOnly, workspaceWrite, fullAccess } = SandboxPolicy;
const OFFLINE = { network: false };

test("the default writes in the workspace, has the network, and cannot be changed", () => {
  const policy = new SandboxPolicy();
  expect({ ...policy }).toEqual({ mode: "workspace-write", network: true });
  expect(() => Object.assign(policy, { mode: "full-access" })).toThrow(TypeError);
});

test("a policy allows only what is no wider, in mode and in network", () => {
  expect(workspaceWrite().allows(workspaceWrite())).toBe(true);
  expect(workspaceWrite().allows(readOnly(OFFLINE))).toBe(true);
  expect(workspaceWrite().allows(fullAccess(OFFLINE))).toBe(false);
  expect(fullAccess(OFFLINE).allows(readOnly())).toBe(false);
  expect(() => fullAccess().allows("read-only")).toThrow(TetherError);
});

test.each([
  ["readonly"],
  [null],
  [1n],
  ["read-only", null],
  ["read-only", { network: "no" }],
  ["read-only", { net: false }],
])("refuses %o, %o", (...args) => expect(() => new SandboxPolicy(...args)).toThrow(TetherError));
