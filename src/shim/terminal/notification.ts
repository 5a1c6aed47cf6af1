import { printable, truncate } from "../../core/text.ts";

const BELL = "\x07";
const LONGEST_TEXT = 200;

/** The bytes that get the user's attention. Only one kind is sent, as many terminals would show each. */
export function notificationOf(message: string, env: NodeJS.ProcessEnv): string {
  const text = truncate(printable(message), LONGEST_TEXT);
  const { TERM: term = "", TERM_PROGRAM: program = "", LC_TERMINAL: overSsh = "" } = env;
  // A multiplexer drops notifications, but marks the window that rang.
  if (env.TMUX || /^(?:tmux|screen|linux|dumb|$)/.test(term)) return BELL;
  if (term.includes("kitty")) return `\x1b]99;;tether: ${text}\x1b\\`;
  if (/^(?:foot|rxvt)/.test(term)) return `\x1b]777;notify;tether;${text.replaceAll(";", ",")}${BELL}`;
  // With the name in front, the text cannot be taken for one of the numbered commands of OSC 9.
  if (/iterm|wezterm|ghostty/i.test(`${term} ${program} ${overSsh}`)) return `\x1b]9;tether: ${text}${BELL}`;
  // An unknown terminal may ignore this, so it rings too. It may also read a byte of UTF-8 as the end.
  return `\x1b]9;tether: ${text.replace(/[^ -~]/gu, "?")}${BELL}${BELL}`;
}
