import type { HereDoc, Redirect, Redirection } from "unbash";
import { isOneOf } from "./argument.ts";
import { type Doubt, quote, unproven } from "./doubt.ts";
import { isHarmlessQuotedText, readWord, type ScriptRule } from "./words.ts";

/** Why a redirect is not harmless. Nothing if it is. */
export function judgeRedirect(redirect: Redirection, source: string, accepts: ScriptRule): Doubt | undefined {
  if (isReadOnlyRedirect(redirect, accepts)) return undefined;
  if (redirect.type === "Redirect" && redirect.operator.includes(">") && redirect.target) {
    const { operator, target } = redirect;
    // A device, a descriptor, a process or a lone variable may be no file.
    const mayBeNoFile = /^(?:\/dev\/|>\(|\$\w+$|\$\{[^}]*\}$)/.test(target.value);
    const isDescriptor = operator === ">&" && /^(?:[\d-]+$|\$)/.test(target.value);
    if (operator !== "<>" && !mayBeNoFile && !isDescriptor)
      return { reason: `it redirects output to ${quote(target.text)}`, writes: true };
  }
  return unproven(
    `the redirect ${quote(source.slice(redirect.pos, redirect.end))} is not known to be harmless`,
  );
}

/** Accepts reading standard input, discarding output, and joining the two output streams. */
function isReadOnlyRedirect(redirect: Redirection, accepts: ScriptRule): boolean {
  const { descriptor, operator } = redirect;
  // Only the standard streams: `{name}>` assigns a variable, and `1<` repoints later output.
  const streams = operator.startsWith("<") ? [0] : [1, 2];
  if (descriptor && !(descriptor.type === "FileDescriptor" && streams.includes(descriptor.value)))
    return false;
  switch (redirect.type) {
    case "Redirect":
      return hasHarmlessTarget(redirect, accepts);
    case "HereString":
      return redirect.target !== undefined && readWord(redirect.target, accepts) !== undefined;
    case "HereDoc":
      return isHarmlessHereDoc(redirect, accepts);
    default:
      return false;
  }
}

function hasHarmlessTarget(redirect: Redirect, accepts: ScriptRule): boolean {
  const target = redirect.target && readWord(redirect.target, accepts);
  if (!target) return false;
  switch (redirect.operator) {
    case "<":
      return !/^\/dev\/(?:tcp|udp)\//.test(target.prefix);
    case ">&":
      return isOneOf(target, ["1", "2", "/dev/null"]);
    case ">":
    case ">>":
    case ">|":
    case "&>":
    case "&>>":
      return target.literal === "/dev/null";
    default:
      return false;
  }
}

function isHarmlessHereDoc({ delimiter, body, closing }: HereDoc, accepts: ScriptRule): boolean {
  if (!delimiter || !closing || !/^(['"]?)\w+\1$/.test(delimiter.text)) return false;
  if (delimiter.quoted) return true;
  const { text, pos, end } = body;
  // A continued line can spell the delimiter, and shells differ on whether that ends the body.
  if (text.includes("\\\n")) return false;
  return isHarmlessQuotedText(body.parts ?? [{ type: "Literal", text, value: text, pos, end }], accepts);
}
