// Work that is larger than the lists which describe it stays guarded.
import { expect, test } from "vitest";
import { CART, FLOOR, openShop, SHOP } from "../support/shop.ts";

const numbered = (length, text) => Array.from({ length }, (_, index) => text(index));
const functions = (length, parameters, result) =>
  numbered(
    length,
    (n) => `export function f${n}(${parameters}) {\n  // Number ${n}.\n  return ${result};\n}\n`,
  ).join("");

test("an edit waits for the 250th function that another has changed", async () => {
  const { start } = await openShop({ together: true, files: { "big.js": functions(250, "", 1) } });
  const [a, b] = [await start("A"), await start("B")];
  await a.write("big.js", functions(250, "", 2));
  await a.edit("big.js", "export function f0", "// Numbers.\nexport function f0");
  expect(await b.edit("big.js", "Number 249.", "The last.")).toMatchObject({
    held: expect.stringContaining("big.js"),
  });
});

test.each([400, 6000])(
  "an edit waits before it erases any one of %i lines that another wrote",
  async (count) => {
    const { start } = await openShop({ together: true });
    const a = await start("A");
    await a.write("README.md", numbered(count, (n) => `Line ${n}.\n`).join(""));
    await a.edit("README.md", "Line 0.", "The first line.");
    // This line's mark is among the highest, which a sample leaves out.
    expect(await (await start("B")).edit("README.md", "Line 281.\n", "")).toHaveProperty("held");
  },
);

test("a command is checked to its last path, or refused if it has too many", async () => {
  const { start } = await openShop({ together: true });
  const [a, b, c] = [await start("A"), await start("B"), await start("C")];
  await a.edit(...FLOOR);
  const removal = (count) => `rm -f ${numbered(count, (n) => `f${n}`).join(" ")} ${CART}`;
  expect(await b.shell(removal(600))).toMatchObject({ held: expect.stringContaining(CART) });
  expect(await c.shell(removal(2000))).toMatchObject({
    ran: false,
    endTurn: expect.stringContaining("2001 paths"),
  });
});

test("every changed signature is told, from however many files, to a user of however many", async () => {
  const modules = numbered(8, (n) => `m${n}`);
  const padding = numbered(60, (n) => `a/${n}.js`);
  const files = {
    ...SHOP,
    ...Object.fromEntries([
      ...padding.map((path) => [path, "\n"]),
      ...modules.map((name) => [`${name}.js`, functions(5, "", 1)]),
    ]),
    "z.js": modules.map((name) => `import { f0, f1, f2, f3, f4 } from "./${name}.js";\n`).join(""),
  };
  const { start } = await openShop({ files });
  const [a, b] = [await start("A"), await start("B", { plan: { changes: [...padding, "z.js"] } })];
  await b.shell("sh -c 'eval :'");
  await a.shell("sed -i 's/()/(scale)/' m*.js");
  const { told } = await b.read();
  expect(told).toContain("has changed the signature of m0.js#f0");
  expect(told).toContain("f3, f4 in m0.js");
  expect(told).toContain("likewise in 20 more places");
});
