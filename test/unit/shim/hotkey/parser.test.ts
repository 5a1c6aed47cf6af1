import fc from "fast-check";
import { expect, test } from "vitest";
import { HotkeyParser } from "../../../../src/shim/hotkey/parser.ts";
import { runs } from "../../../support/fuzzing.ts";

const ESC = "\x1b";
const csi = (text) => `${ESC}[${text}`;
const paste = (text) => csi("200~") + text + csi("201~");
const utf8 = (text) => Buffer.from(text).toString("latin1");

const HOTKEYS = [
  "\x1d",
  ...["93;5u", "93;69u", "93;197u", "93;5:1u", "1098::93;5u", "57:93;6u", "27;5;93~"].map(csi),
];
const ANSWERS = [
  ...["c", "C", ...["99u", "99;65u", "99;1:1;99u", "99:67;2u", "1089::99u", "27;2;67~"].map(csi)].map(
    (key) => [key, "continue"],
  ),
  ["p", "replan"],
  [csi("112;129u"), "replan"],
  ["x", "cancel"],
  [csi("120u"), "cancel"],
  ...[
    "q",
    "\r",
    "\x03",
    utf8("я"),
    utf8("🙂"),
    `${ESC}c`,
    `${ESC}OP`,
    ...["A", "27u", "99;5u", "3~", "[A"].map(csi),
  ].map((key) => [key, "leave"]),
];
const NO_KEYS = [
  ...["I", "O", "<35;10;20M", "<0;1;1m", "Mcpx", "12;40R", "?1u", "?62;22c", "?997;1n", "48;50;200;0;0t"].map(
    csi,
  ),
  ...["57442;5u", "57442;1:3u", "97;1:3u"].map(csi),
  `${ESC}]11;rgb:cc/cc/cc\x07`,
  `${ESC}P>|xterm${ESC}\\`,
];
const OTHER_INPUT = [
  ...ANSWERS.map(([key]) => key),
  ...NO_KEYS,
  ...["]", "\xff", csi("93u"), csi("93;7u"), csi("193;5u"), csi("93;5~")],
  paste(`\x1dc${csi("93;5u")}x${csi("20")}`),
];

function held() {
  const parser = new HotkeyParser();
  parser.setHeld(true);
  return parser;
}

function read(parser, ...chunks) {
  const results = chunks.map((chunk) => parser.read(Buffer.from(chunk, "latin1")));
  return {
    passed: Buffer.concat(results.map(({ passed }) => passed)).toString("latin1"),
    events: results.flatMap(({ events }) => events),
  };
}

function cut(text, points) {
  const ends = [...new Set([...points.map((point) => point % (text.length + 1)), text.length])].sort(
    (a, b) => a - b,
  );
  return ends.map((end, index) => text.slice(ends[index - 1] ?? 0, end));
}

test.each(HOTKEYS)("%j opens the menu, in one read with other keys", (hotkey) => {
  expect(read(held(), `ab${hotkey}cde`)).toEqual({ passed: "abde", events: ["open", "continue"] });
});

test.each(ANSWERS)("in the menu, %j means %s", (key, event) => {
  expect(read(held(), `\x1d${key}z`)).toEqual({ passed: "z", events: ["open", event] });
});

test.each(NO_KEYS)("%j passes between the two keys, and is not the second", (report) => {
  expect(read(held(), `\x1d${report}p`)).toEqual({ passed: report, events: ["open", "replan"] });
});

test("the repeats and releases of both keys stay from the child, also once the hold has ended", () => {
  const parser = held();
  const pressed = read(parser, ["93;5u", "93;5:2u", "93;1:3u", "99u"].map(csi).join(""));
  expect(pressed).toEqual({ passed: "", events: ["open", "continue"] });
  parser.setHeld(false);
  expect(read(parser, csi("99;1:2u"), csi("99;1:3u")).passed).toBe("");
  expect(read(parser, csi("99u"), csi("99;1:3u")).passed).toBe(csi("99u") + csi("99;1:3u"));
});

test("Ctrl-] again keeps the menu open", () => {
  expect(read(held(), "\x1d\x1dc")).toEqual({ passed: "", events: ["open", "continue"] });
});

test("a lone Esc passes at once, and the hotkey still works after it", () => {
  const parser = held();
  expect(read(parser, ESC).passed).toBe(ESC);
  expect(read(parser, "\x1dc")).toEqual({ passed: "", events: ["open", "continue"] });
});

test("a hotkey that is cut after its Esc works, and the child gets no half of a sequence", () => {
  expect(read(held(), ESC, "[93;5u", "c")).toEqual({ passed: csi("93;5u"), events: ["open", "continue"] });
});

test("Esc leaves the menu without reaching the child", () => {
  const parser = held();
  expect(read(parser, "\x1d", ESC).passed).toBe("");
  expect(parser.giveUp()).toEqual({ passed: Buffer.alloc(0), events: ["leave"] });
  expect(read(parser, "c")).toEqual({ passed: "c", events: [] });
});

test("the start of a sequence that never ends is passed on", () => {
  const parser = held();
  expect(read(parser, csi("")).passed).toBe("");
  expect(parser.giveUp().passed.toString()).toBe(csi(""));
});

test("a paste leaves the menu and arrives whole", () => {
  expect(read(held(), `\x1d${paste("c")}`)).toEqual({ passed: paste("c"), events: ["open", "leave"] });
});

test("a paste that began before the hold holds no hotkey", () => {
  const parser = new HotkeyParser();
  read(parser, csi("20"), "0~text");
  parser.setHeld(true);
  expect(read(parser, "\x1dc")).toEqual({ passed: "\x1dc", events: [] });
});

test("if the hold ends between the keys, the second neither reaches the child nor answers the next hold", () => {
  const parser = held();
  read(parser, "\x1d");
  parser.setHeld(false);
  parser.setHeld(true);
  expect(read(parser, "cd")).toEqual({ passed: "d", events: [] });
});

test("a menu that has long outlived its hold takes no key", () => {
  const parser = held();
  read(parser, "\x1d");
  parser.setHeld(false);
  parser.closeOrphanedMenu();
  expect(read(parser, "c").passed).toBe("c");
});

test("however the input is cut, the choices are the same and everything else passes unchanged", () => {
  const other = fc.constantFrom(...OTHER_INPUT).map((text) => ({ text }));
  const use = fc
    .tuple(
      fc.constantFrom(...HOTKEYS),
      fc.array(fc.constantFrom(...NO_KEYS), { maxLength: 2 }),
      fc.constantFrom(...ANSWERS),
    )
    .map(([hotkey, reports, [key, event]]) => ({
      text: hotkey + reports.join("") + key,
      hotkey,
      reports,
      event,
    }));
  const property = fc.property(
    fc.array(fc.oneof(other, use)),
    fc.array(fc.nat(), { maxLength: 60, size: "max" }),
    (steps, points) => {
      const chunks = cut(steps.map(({ text }) => text).join(""), points);
      const ends = chunks.map((_, index) => chunks.slice(0, index + 1).join("").length);
      let position = 0;
      let passed = "";
      for (const { text, hotkey, reports } of steps) {
        // A read that ends in Esc is not kept back, so the rest of that one sequence follows it.
        if (hotkey?.startsWith(ESC) && ends.includes(position + 1)) passed += hotkey;
        passed += hotkey ? reports.join("") : text;
        position += text.length;
      }
      const events = steps.flatMap(({ event }) => (event ? ["open", event] : []));
      expect(read(held(), ...chunks)).toEqual({ passed, events });
    },
  );
  fc.assert(property, runs(3000));
});

const piece = fc.oneof(
  fc.constantFrom(...OTHER_INPUT, ESC, csi(""), csi("200~"), csi("201~"), `${ESC}]`, "9".repeat(1100)),
  fc
    .uint8Array({ maxLength: 4 })
    .map((bytes) => Buffer.from(bytes).toString("latin1").replaceAll("\x1d", "")),
);

test("with no hold, each read passes at once and untouched, hotkeys included", () => {
  const property = fc.property(
    fc.array(fc.oneof(piece, fc.constantFrom(...HOTKEYS))),
    fc.array(fc.nat()),
    (pieces, points) => {
      const parser = new HotkeyParser();
      for (const chunk of cut(pieces.join(""), points))
        expect(read(parser, chunk)).toEqual({ passed: chunk, events: [] });
    },
  );
  fc.assert(property, runs(2000));
});

test("during a hold, malformed input with no hotkey passes unchanged", () => {
  const unpasted = piece.filter((text) => !text.includes("\x1d"));
  const property = fc.property(fc.array(unpasted), fc.array(fc.nat()), (pieces, points) => {
    const parser = held();
    const { passed, events } = read(parser, ...cut(pieces.join(""), points));
    expect(passed + parser.giveUp().passed.toString("latin1")).toBe(pieces.join(""));
    expect(events).toEqual([]);
  });
  fc.assert(property, runs(2000));
});
