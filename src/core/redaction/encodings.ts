// Finds secrets in base64 and in percent-encoding, as in a Kubernetes Secret or in one URL passed to another.
import type { SecretSpan } from "./spans.ts";

/** What is still encoded under this many layers cannot be judged, and counts as secret. */
const MAX_LAYERS = 8;
/** Base64, in either alphabet. A line of the usual full width goes on in the next. */
const BASE64 = /(?<![\w+/-])[\w+/-]{20}[\w+/-]*(?:(?<=[\w+/-]{60})\r?\n[\w+/-]+){0,2000}={0,2}/g;
const PERCENT_ENCODED = /(?<![\w.~%+-])[\w.~+-]*%[\dA-Fa-f]{2}[\w.~%+-]*/g;
const UNREADABLE = /[^\t\n\r -~\u00a0-\ufffc]/;
const SAMPLE_LENGTH = 20;
/** The shortest percent-encoded run with room for a name and its secret. */
const SHORTEST_RUN = 12;

/** The encoded runs in which `find` sees a secret. Each goes whole, as a part of one could still be decoded. */
export function encodedSecrets(
  text: string,
  find: (text: string) => SecretSpan[],
  layers = MAX_LAYERS,
): SecretSpan[] {
  const holdsSecret = (decoded: string): boolean =>
    layers === 0 || find(decoded).length > 0 || encodedSecrets(decoded, find, layers - 1).length > 0;
  return [
    ...runsMatching(text, BASE64, (run) => encodesText(run) && holdsSecret(fromBase64(run))),
    ...(text.includes("%")
      ? runsMatching(
          text,
          PERCENT_ENCODED,
          (run) => run.length >= SHORTEST_RUN && holdsSecret(fromPercent(run)),
        )
      : []),
  ];
}

/** The runs that are accepted. They are all found first, as `accepts` may use the same pattern. */
function runsMatching(text: string, pattern: RegExp, accepts: (run: string) => boolean): SecretSpan[] {
  const runs: RegExpExecArray[] = [];
  for (let run = pattern.exec(text); run; run = pattern.exec(text)) runs.push(run);
  return runs.filter(([run]) => accepts(run)).map(({ 0: run, index }) => [index, index + run.length]);
}

/** Whether the start of a run decodes to text. That of a hash, a path or a long name does not. */
function encodesText(run: string): boolean {
  return !UNREADABLE.test(fromBase64(run.slice(0, SAMPLE_LENGTH)).replace(/\ufffd$/, ""));
}

/** Decodes a run, less the signs that a diff puts before its lines. */
function fromBase64(run: string): string {
  return Buffer.from(run.replace(/^[+-]/gm, ""), "base64").toString();
}

function fromPercent(run: string): string {
  return run.replace(/%([\dA-Fa-f]{2})/g, (_escape, code) => String.fromCharCode(Number.parseInt(code, 16)));
}
