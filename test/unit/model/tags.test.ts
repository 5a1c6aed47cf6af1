import fc from "fast-check";
import { expect, test } from "vitest";
import { readTags } from "../../../src/model/apis/tags.ts";
import { mutatedText, runs } from "../../support/fuzzing.ts";
import { say } from "../../support/scripted-model.mjs";
import { request, scripted } from "./serving.ts";

const HERMES = '<tool_call>\n{"name": "act", "arguments": {"cmd": "ls"}}\n</tool_call>';
const BARE = '{"name": "act", "arguments": {"cmd": "ls"}}';
const FUNCTION = "<function=act>\n<parameter=cmd>\nls\n</parameter>\n</function>";
const LS = { name: "act", arguments: '{"cmd":"ls"}' };
const read = (text, asked = request(), rest = {}) =>
  readTags({ text, thinking: "", calls: [], ...rest }, asked);

test.each(["openai", "ollama"])(
  "%s: a call written as text is a call, and the words before it stay",
  async (api) => {
    const { model } = await scripted(api, [[say(`<think>Hmm</think>I will look.\n\n${HERMES}\n`)]]);

    expect(await model.complete(request())).toMatchObject({
      thinking: "Hmm",
      text: "I will look.",
      calls: [LS],
    });
  },
);

test.each([
  `<tool_call>\n${FUNCTION}\n</tool_call>`,
  `${FUNCTION}\n</tool_call>`,
  FUNCTION.replaceAll("\n", "\r\n"),
  '<function=act>{"cmd":"ls"}</function>',
  '<tool_call>{"name": "act", "parameters": {"cmd": "ls"}}',
  `<tool_call>${JSON.stringify(LS)}</tool_call>`,
  BARE.replace("arguments", "parameters"),
  `\`\`\`json\n${BARE}\n\`\`\`\n`,
])("%j is one call", (text) => {
  expect(read(text)).toMatchObject({ text: "", calls: [LS] });
});

test("calls in a row each get an id", () => {
  const { calls } = read(`${HERMES}\n${FUNCTION}`);

  expect(calls).toMatchObject([LS, LS]);
  expect(calls[0].id).not.toBe(calls[1].id);
});

test.each([
  ["is followed by words", `${HERMES}\nis how I would do it.`],
  ["is inside a sentence", `You could write ${HERMES}`],
  ["is in a code block", `\`\`\`xml\n${HERMES}\n\`\`\``],
  ["is in a code block that is not closed", `\`\`\`\n${HERMES}`],
  ["has no tags, and follows words", `For example:\n\`\`\`json\n${BARE}\n\`\`\``],
  ["has no tags, and names another tool", BARE.replace("act", "bash")],
  ["has no tags, and is copied", BARE, request({ role: "tool", callId: "a", text: BARE })],
  ["is quoted", HERMES.replace(/^/gm, "> ")],
  ["ends a long answer", `${"Many words. ".repeat(50)}\n${HERMES}`],
  ["names another tool", HERMES.replace("act", "bash")],
  ["is beside one of another tool", `${HERMES}\n${FUNCTION.replace("act", "bash")}`],
  ["is not closed", FUNCTION.replace("</function>", "")],
  [
    "is copied from a result",
    `It says:\n${HERMES}`,
    request({ role: "tool", callId: "a", text: `# Use\n${HERMES}` }),
  ],
  ["answers a request with no tools", HERMES, { ...request(), tools: [] }],
  ["was cut off", HERMES, request(), { isCutOff: true }],
  ["is beside a real call", HERMES, request(), { calls: [{ id: "a", ...LS }] }],
])("a call that %s stays text", (_, text, asked, rest) => {
  expect(read(text, asked, rest)).toEqual({ text, thinking: "", calls: [], ...rest });
});

test("a call that the model only thought of is none", () => {
  expect(read(`<think>\n${HERMES}\n</think>No.`)).toMatchObject({ text: "No.", calls: [] });
});

test.each([
  HERMES.replace("}}", "}"),
  "<function=act>\n<parameter=cmd>\nls\n</function>",
  "<function=act>\n<parameter=cmd>\nls\n<parameter=stdin>\na\n</parameter>\n</function>",
  `${FUNCTION}\n${HERMES.replace("}}", "}")}`,
])("%j is not run, and is said to be malformed", (text) => {
  expect(read(text)).toMatchObject({ text, calls: [], unreadableCall: expect.stringContaining("malformed") });
});

test("a parameter keeps its text, but for one line break at each end", () => {
  const unit = fc.constantFrom("a", " ", "\n", "<", ">", "&amp;", '"', "\\", "{", "```", "<tool_call>", "😀");
  const property = fc.property(fc.string({ unit }), (stdin) => {
    const { calls } = read(
      FUNCTION.replace("</function>", () => `<parameter=stdin>\n${stdin}\n</parameter></function>`),
    );
    expect(calls.map((call) => JSON.parse(call.arguments))).toEqual([{ cmd: "ls", stdin }]);
  });
  fc.assert(property, runs(200));
});

test("a damaged call gives only calls of the tool, or leaves the text as it is", () => {
  const property = fc.property(
    mutatedText([HERMES, FUNCTION], ["<tool_call>", "</function>", "\n"]),
    (text) => {
      const reply = read(text);
      expect(reply.calls.filter(({ name }) => name !== "act")).toEqual([]);
      if (reply.calls.length === 0) expect(reply.text).toBe(text);
    },
  );
  fc.assert(property, runs(200));
});
