// Reads a plan's prose for names, and for what the sentence says will happen to each.
import type { Claim } from "../../core/claim.ts";
import { nameSet } from "../../core/text.ts";

export interface Mention {
  name: string;
  action: Exclude<Claim["action"], "create">;
  /** The object of its verb ("rewrite X"), not merely in its sentence. */
  direct: boolean;
  /** Written as code: in backticks, or with call brackets. */
  marked: boolean;
  /** An ordinary word that the sentence treats as a symbol: "the send function", "send in a.js". */
  introduced: boolean;
  /** "The lib folder". */
  isFolder: boolean;
}

const CHANGES =
  nameSet(`add change update modify edit fix rewrite refactor rework make extend implement create
  move replace simplify split optimize optimise improve patch adjust write`);
const REMOVES = nameSet("remove delete drop rename");
const USES = nameSet(`use using reuse call calling import via with through like mirror follow read see review
  inspect run test document keep leave`);
const NEGATES = nameSet("not don't dont never without avoid");
const ENTERS = nameSet("in inside within into");
const LEAVES_THE_REMOVED = nameSet("from of to for on at by");
const KINDS = nameSet("function method class interface type struct enum trait constant");
/** "Remove the parse call" leaves `parse` as it is. */
const REFERENCES = nameSet("call calls import imports usage usages reference references test tests");
const FOLDERS = nameSet("folder directory");
const FILLERS = nameSet(
  "the a an and also old new unused obsolete legacy existing file folder directory module",
);

const SENTENCE_END = /(?<=\S)[.;!?](?:\s+|$)/;
const TOKEN = /(`)?([\p{L}\p{N}_$@~./*[][\p{L}\p{M}\p{N}_$@~./*#:+'[\]-]*)(\()?/gu;

export function findMentions(text: string): Mention[] {
  return text.split(SENTENCE_END).flatMap(mentionsInSentence);
}

function mentionsInSentence(sentence: string): Mention[] {
  const tokens = [...sentence.matchAll(TOKEN)].map(([, backtick, written = "", call]) => ({
    name: trimPunctuation(written),
    marked: Boolean(backtick ?? call),
  }));
  const wordAt = (index: number): string => tokens[index]?.name.toLowerCase() ?? "";

  const mentions: Mention[] = [];
  let action: Mention["action"] = "change";
  let direct = false;
  let negated = false;
  for (const [index, { name, marked }] of tokens.entries()) {
    const word = marked ? "" : wordAt(index);
    // In "remove unused imports", the second is no verb.
    const verb: Mention["action"] | undefined =
      action === "remove" && direct && REFERENCES.has(word) ? undefined : verbAction(word);
    if (NEGATES.has(word)) negated = true;
    else if (word === "but" || word === "then") negated = false;
    else if (verb) [action, direct] = [verb, true];
    else if (ENTERS.has(word) || (action === "remove" && LEAVES_THE_REMOVED.has(word))) {
      [action, direct] = ["change", false];
    } else if (!FILLERS.has(word) && !KINDS.has(word)) {
      const introduced =
        KINDS.has(wordAt(index - 1)) ||
        KINDS.has(wordAt(index + 1)) ||
        (direct && wordAt(index + 1) === "in" && /[./]/.test(wordAt(index + 2)));
      const isLeftAlone = negated || (action === "remove" && REFERENCES.has(wordAt(index + 1)));
      const isFolder = FOLDERS.has(wordAt(index + 1));
      mentions.push({
        name,
        action: isLeftAlone ? "use" : action,
        direct: direct || negated,
        marked,
        introduced,
        isFolder,
      });
      // A list of names shares its verb, and any other word ends the object. A sentence's first word is its verb.
      const isName = marked || /[./#_*]|\p{Ll}\p{Lu}/u.test(name);
      direct = index === 0 ? !isName : direct && isName;
    }
  }
  return mentions;
}

function verbAction(word: string): Mention["action"] | undefined {
  const stems = [word, word.replace(/s$/, ""), word.replace(/ing$/, ""), word.replace(/ing$/, "e")];
  if (stems.some((stem) => REMOVES.has(stem))) return "remove";
  if (stems.some((stem) => USES.has(stem))) return "use";
  return stems.some((stem) => CHANGES.has(stem)) ? "change" : undefined;
}

function trimPunctuation(token: string): string {
  if (token === ".") return token;
  // Markdown's emphasis, as opposed to a glob.
  if (/^\*\*[^*/]+(?:\/[^*/]+)*\*\*\W*$/.test(token)) return trimPunctuation(token.replaceAll("*", ""));
  let end = token.length;
  while (end > 0 && ".:'-".includes(token.charAt(end - 1))) end--;
  return token.slice(0, end).replace(/'s$/, "");
}
