import { expect, test } from "vitest";
import { sharedFileMatcher } from "../../../src/registry/shared-files.ts";

test("the last glob that matches decides, and one with ! can take back a manifest too", () => {
  const isShared = sharedFileMatcher(["*.txt", "!big.txt", "docs/big.txt", "!/package.json"]);
  const paths = [
    "a.txt",
    "big.txt",
    "src/big.txt",
    "docs/big.txt",
    "package.json",
    "app/package.json",
    "a.js",
  ];
  expect(paths.filter(isShared)).toEqual(["a.txt", "docs/big.txt", "app/package.json"]);
});
