import type { HereDoc, Redirect, Redirection } from "unbash";
import { isOneOf } from "./argument.ts";
import { isHarmlessQuotedText, readWord, type ScriptRule } from "./words.ts";

/** Accepts reading standard input, discarding output, and joining the two output streams. */
export function isReadOnlyRedirect(redirect: Redirection, accepts: ScriptRule): boolean {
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
