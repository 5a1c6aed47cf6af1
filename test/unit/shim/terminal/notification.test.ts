import fc from "fast-check";
import { expect, test } from "vitest";
import { notificationOf } from "../../../../src/shim/terminal/notification.ts";

const TERMINALS = [
  [{ TERM: "xterm-kitty" }, "\x1b]99;;tether: held; é\x1b\\"],
  [{ TERM: "foot" }, "\x1b]777;notify;tether;held, é\x07"],
  [{ TERM: "xterm-ghostty" }, "\x1b]9;tether: held; é\x07"],
  [{ TERM: "xterm-256color", TERM_PROGRAM: "WezTerm" }, "\x1b]9;tether: held; é\x07"],
  [{ TERM: "xterm-256color", LC_TERMINAL: "iTerm2" }, "\x1b]9;tether: held; é\x07"],
  [{ TERM: "xterm-256color" }, "\x1b]9;tether: held; ?\x07\x07"],
  [{ TERM: "xterm-kitty", TMUX: "/tmp/tmux,1,0" }, "\x07"],
  [{ TERM: "linux" }, "\x07"],
  [{}, "\x07"],
];

test.each(TERMINALS)("%j gets %j", (env, expected) => {
  expect(notificationOf("held; é", env)).toBe(expected);
});

test("no text can add a control character to its sequence", () => {
  const controlsIn = (text) => text.match(/\p{Cc}/gu);
  const unit = fc.constantFrom("\x07", "\x1b", "\\", "\x9c", "\x18", "\n", ";", "a");
  const property = fc.property(fc.string({ unit }), fc.constantFrom(...TERMINALS), (text, [env, plain]) => {
    expect(controlsIn(notificationOf(text, env))).toEqual(controlsIn(plain));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
