// Reads what a terminal sends, as latin1 text: plain bytes, kitty's keyboard protocol and modifyOtherKeys.
export const ESC = "\x1b";

const CHARACTER = String.raw`[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}`;
const UNFINISHED_CHARACTER = String.raw`[\xc2-\xf4]|[\xe0-\xf4][\x80-\xbf]|[\xf0-\xf4][\x80-\xbf]{2}`;
const STRING = String.raw`[\]P_][ -\xff]*`;
const PARAMETERS = "[0-?]*[ -/]*";
// `CSI M` is followed by a mouse report's three bytes, and `CSI [` by a function key of the Linux console.
const CONTROL = String.raw`\[(?:M[ -\xff]{3}|\[[A-E]|${PARAMETERS}[@-~])`;
const UNFINISHED = new RegExp(
  String.raw`(?:${ESC}(?:\[(?:M[ -\xff]{0,2}|\[|${PARAMETERS})|O|${STRING}${ESC}?)?|${ESC}?(?:${UNFINISHED_CHARACTER}))$`,
  "y",
);
const FINISHED = new RegExp(
  String.raw`${ESC}(?:${CONTROL}|O[@-~]|${STRING}(?:\x07|${ESC}\\)|${CHARACTER}|[ -\x7f\r\t])|${CHARACTER}|[^]`,
  "y",
);
const REPORT = new RegExp(String.raw`^${ESC}(?:\[[^[]|[\]P_].)`, "s");
const ENCODED_KEY = new RegExp(String.raw`^${ESC}\[([\d:;]*)([u~^A-FHPQSZ])$`);

const [SHIFT, CTRL, LOCKS] = [1, 4, 64 | 128];
const CTRL_BRACKET = "\x1d";

export interface Key {
  /** An id that is the same for a key's press, repeats and release. */
  id: string;
  /** Its character in lower case. Empty unless that is ASCII. */
  character: string;
  /** What was held with it. Shift and the locks do not count. */
  modifier: "none" | "ctrl" | "other";
  event: "press" | "repeat" | "release";
}

/** The key or report that starts at `start`. Undefined if more of it may be on its way. */
export function sequenceAt(text: string, start: number): string | undefined {
  UNFINISHED.lastIndex = start;
  FINISHED.lastIndex = start;
  return UNFINISHED.test(text) ? undefined : FINISHED.exec(text)?.[0];
}

/**
 * The key that a sequence stands for. Undefined for the terminal's own reports, and for a modifier key by
 * itself.
 */
export function keyOf(sequence: string): Key | undefined {
  const [, parameters = "", final] = ENCODED_KEY.exec(sequence) ?? [];
  if (final) return encodedKey(parameters, final);
  if (REPORT.test(sequence)) return undefined;
  if (sequence === CTRL_BRACKET) return { id: "93u", character: "]", modifier: "ctrl", event: "press" };
  const typed = Buffer.from(sequence, "latin1").toString().toLowerCase();
  const code = typed.codePointAt(0) ?? 0;
  return { id: `${code}u`, character: asciiOf(code), modifier: "none", event: "press" };
}

/**
 * Decodes a key. kitty sends `code:shifted:base ; modifiers:event u`, and modifyOtherKeys `27 ; modifiers ;
 * code ~`.
 */
function encodedKey(parameters: string, final: string): Key | undefined {
  const [first = [], second = [], third = []] = parameters
    .split(";")
    .map((part) => part.split(":").map(Number));
  const modifiesOtherKeys = final === "~" && first[0] === 27;
  const [code = 0, shifted = 0, base = 0] = modifiesOtherKeys ? third : first;
  if (isModifierKey(code)) return undefined;

  const held = (second[0] || 1) - 1;
  const modifiers = held & ~(SHIFT | LOCKS);
  // On a layout such as Russian, the key goes by what it would be on a US one.
  const meant = code > 0x7f ? base : held & SHIFT && shifted ? shifted : code;
  return {
    id: `${code || 1}${final}`,
    character: final === "u" || modifiesOtherKeys ? asciiOf(meant) : "",
    modifier: modifiers === 0 ? "none" : modifiers === CTRL ? "ctrl" : "other",
    event: second[1] === 3 ? "release" : second[1] === 2 ? "repeat" : "press",
  };
}

/** kitty's codes for the three locks, and for Shift, Ctrl, Alt and their kind. */
function isModifierKey(code: number): boolean {
  return (code >= 57358 && code <= 57360) || (code >= 57441 && code <= 57454);
}

function asciiOf(code: number): string {
  return code >= 0x20 && code < 0x7f ? String.fromCharCode(code).toLowerCase() : "";
}
