import xterm from "@xterm/headless";
import fc from "fast-check";
import { expect, test } from "vitest";
import { TerminalModes } from "../../../../src/shim/terminal/modes.ts";
import { WindowTitle } from "../../../../src/shim/terminal/window-title.ts";
import { runs } from "../../../support/fuzzing.ts";

const piece = fc.constantFrom(
  ...["?1049h", "?1049l", "?1002;1006h", "?1002l", "?2004h", "?1004h", "?1h", "?1l", "31m", "2;3H"].map(
    (code) => `\x1b[${code}`,
  ),
  ...["\x1b]0;agent ✳\x07", "\x1b]2;other\x1b\\", "\x1b(B", "\x1bPq#0\x1b\\", "text", "я€🙂", "\r\n"],
);
/** A child's output, cut into reads at arbitrary bytes. */
const reads = fc
  .tuple(fc.array(piece, { maxLength: 20 }), fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 30 }))
  .map(([pieces, lengths]) => {
    let rest = Buffer.from(pieces.join(""));
    return [...lengths, rest.length].map((length) => {
      const read = rest.subarray(0, length);
      rest = rest.subarray(length);
      return read;
    });
  });

async function emulate(chunks) {
  const terminal = new xterm.Terminal({ allowProposedApi: true });
  let title = "";
  terminal.onTitleChange((text) => {
    title = text;
  });
  await new Promise((resolve) => terminal.write(Buffer.concat(chunks), resolve));
  const { active } = terminal.buffer;
  const text = Array.from({ length: active.length }, (_, row) => active.getLine(row).translateToString(true));
  return { title, text, state: { ...terminal.modes, screen: active.type } };
}

test("however the output is cut, undoing it leaves a terminal as it was found", async () => {
  const { state: untouched } = await emulate([]);
  await fc.assert(
    fc.asyncProperty(reads, async (chunks) => {
      const modes = new TerminalModes();
      for (const chunk of chunks) modes.observe(chunk);
      expect((await emulate([...chunks, Buffer.from(modes.undoing())])).state).toEqual(untouched);
    }),
    runs(150),
  );
});

test("a hold's title wins over the child's without disturbing the screen, and then gives way", async () => {
  await fc.assert(
    fc.asyncProperty(reads, fc.nat(20), async (chunks, heldFrom) => {
      const modes = new TerminalModes();
      const title = new WindowTitle(modes);
      const shown = chunks.flatMap((chunk, index) => {
        if (index === heldFrom) title.set("held \x07é");
        modes.observe(chunk);
        return [chunk, title.takeUpdate() ?? Buffer.alloc(0)];
      });
      const plain = await emulate(chunks);
      expect(await emulate(shown)).toEqual({ ...plain, title: "held  é" });
      title.set(undefined);
      expect(await emulate([...shown, title.takeUpdate()])).toEqual(
        plain.title ? plain : { ...plain, title: expect.any(String) },
      );
    }),
    runs(150),
  );
});

test.each([
  ["\x1b[>1u\x1b[>5u\x1b[<u", "\x1b[<1u"],
  ["\x1b[>4;2m", "\x1b[>4m"],
  ["\x1b[?25l", "\x1b[?25h"],
])("%j is undone with %j", (output, undoing) => {
  const modes = new TerminalModes();
  modes.observe(Buffer.from(output));
  expect(modes.undoing()).toContain(undoing);
});

test("a child that tidied up is owed nothing", () => {
  const modes = new TerminalModes();
  modes.observe(Buffer.from("\x1b[?1049h\x1b[>1u\x1b[>4;2m\x1b[?25l\x1b[?25h\x1b[>4m\x1b[<u\x1b[?1049l"));
  expect(modes.undoing()).toBe("");
});
