import { afterAll, describe, expect, test } from "vitest";
import { isHold } from "../../../src/intents/verdicts/plan-overlaps.ts";
import { POLYGLOT, SPELLINGS } from "../../support/polyglot.ts";
import { Sandbox } from "../../support/sandbox.mjs";
import { registryIn } from "./registry-in.ts";

const sandbox = new Sandbox({ files: POLYGLOT });
const registry = registryIn(sandbox);
afterAll(() => sandbox.close());

const listing = (name) => ({ summary: "Work", changes: [name] });
const areHeld = async (mine, theirs) => (await registry.overlaps(mine, theirs)).some(isHold);

describe.each(SPELLINGS)("$symbol", ({ symbol, neighbour, anywhere, inLists = [] }) => {
  const plans = [...[...anywhere, ...inLists].map(listing), ...anywhere.map((name) => `Speed up ${name}`)];

  test.each(plans)("is held by %j, and its neighbour is not", async (plan) => {
    expect([await areHeld(plan, listing(symbol)), await areHeld(plan, listing(neighbour))]).toEqual([
      true,
      false,
    ]);
  });
});

test.each([
  ["App\\Models\\Invoice", "Invoice::total"],
  ["User", "Shop::User#valid?"],
  ["lib/user.rb#User", "User#save"],
  ["db::Table", "Table::Seek"],
])("the class %s holds its member %s", async (owner, member) => {
  expect(await areHeld(listing(owner), listing(member))).toBe(true);
});

test.each(["Is the build-up too slow?", "Go from draft->total to final", "Wrap std::save better!"])(
  "%j names nothing",
  async (plan) => {
    expect((await registry.read(plan)).claims).toEqual([]);
  },
);
