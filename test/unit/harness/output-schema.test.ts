import { expect, test } from "vitest";
import { compileOutputSchema, readOutputSchema } from "../../../src/harness/output-schema.ts";
import { newSandbox } from "../../support/acting.ts";

const compile = async (schema) => compileOutputSchema(readOutputSchema(schema, "/"));
const REVIEW = {
  type: "object",
  required: ["verdict"],
  additionalProperties: false,
  properties: { verdict: { enum: ["pass", "fail"] }, id: { type: "integer" }, on: { format: "date" } },
  "x-owner": "docs",
};

test("a result that fits is kept as it was written, and one that does not is told every fault", async () => {
  const check = await compile(REVIEW);
  const written = '{"verdict": "pass", "id": 12345678901234567890}';
  expect([check(written), check(`\`\`\`json\n${written}\n\`\`\``)]).toEqual(
    Array(2).fill({ value: written }),
  );
  expect(check("It passes").problem).toMatch(/^the result is not JSON/);
  expect(check('{"verdict": "ok", "on": "today", "why": 1}').problem).toBe(
    'the result does not fit the schema: the result must NOT have additional properties ("why"), ' +
      '/verdict must be equal to one of the allowed values (["pass","fail"]), /on must match format "date"',
  );
});

test("it is the result without its secrets that has to fit", async () => {
  const check = await compile({ properties: { password: { type: "integer" } } });
  expect(check('{"password": 4829105736}').problem).toContain("once what looks like a secret is taken out");
});

test.each([
  [{ prefixItems: [{ type: "string" }] }],
  [{ $schema: "https://json-schema.org/draft/2019-09/schema", items: [{ type: "string" }] }],
  [{ $schema: "http://json-schema.org/draft-07/schema#", items: [{ type: "string" }] }],
  [{ $async: true, items: { $ref: "#/definitions/name" }, definitions: { name: { type: "string" } } }],
])("%j is read by its own draft", async (schema) => {
  const check = await compile(schema);
  expect([check('["a"]'), check("[1]")]).toEqual([
    { value: '["a"]' },
    { problem: expect.stringContaining("/0") },
  ]);
});

test.each([
  [{ type: "text" }, "/type must be equal to one of the allowed values"],
  [{ $ref: "other.json" }, "can't resolve reference other.json"],
  [{ $schema: "http://json-schema.org/draft-04/schema#" }, "its $schema is none of"],
  [{ pattern: "(" }, "Invalid regular expression"],
  [{ verdict: "pass" }, "any result would fit"],
  [{ name: "review", description: "A review", schema: REVIEW }, "no keyword name, schema"],
  [[], "expected an object"],
  [{ description: "long ".repeat(7000) }, "over the limit"],
])("a schema that cannot be used is refused: %#", async (schema, cause) => {
  await expect(compile(schema)).rejects.toThrow(cause);
});

test("a file reads alike with a BOM, CRLF, comments or UTF-16, and a fault in it has its line", () => {
  const sandbox = newSandbox({ git: false });
  const read = (content) => readOutputSchema(sandbox.write("s.json", content), "/");
  const saved = '\ufeff{\r\n  // Any object\r\n  "type": "object",\r\n}\r\n';
  expect([read(saved), read(Buffer.from(saved, "utf16le"))]).toEqual(Array(2).fill('{"type":"object"}'));
  expect(() => read('{\n"type" "object"}')).toThrow(/s\.json: line 2, column 8: invalid JSON/);
  expect(() => readOutputSchema("none.json", sandbox.repo)).toThrow("none.json: there is no such file");
});
