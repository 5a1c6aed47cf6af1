// Reads a plan's prose for names, and for what the sentence says will happen to each.

import { nameSet } from "../../core/text.ts";
import type { Claim } from "../../intents/claim.ts";
import { isStopWord } from "../terms.ts";

export interface Mention {
  name: string;
  action: Exclude<Claim["action"], "create">;
  /** It is the object of its verb ("rewrite X"), not merely in its sentence. */
  direct: boolean;
  /** Written as code: in backticks, or with call brackets. */
  marked: boolean;
  /** An ordinary word that the sentence treats as a symbol: "the send function", "send in a.js". */
  introduced: boolean;
  /** The sentence calls it a folder: "the lib folder". */
  isFolder: boolean;
  /** It only qualifies the next word: "the SessionStore cache". */
  isModifier: boolean;
  /** It is the object of a verb that takes all of it, such as "rewrite". */
  isOverhauled: boolean;
  /** The words that could be its member: `get` in "get in Store" and in "Store's get". */
  possibleMembers: string[];
}

const CHANGES =
  nameSet(`add change update modify edit fix rewrite refactor rework make extend implement create
  move replace simplify split optimize optimise improve patch adjust write`);
const OVERHAULS = nameSet("rewrite rework replace refactor split move");
const REMOVES = nameSet("remove delete drop rename inline");
const USES = nameSet(`use using reuse call calling import via with through like mirror follow read see review
  inspect run test document keep leave`);
const NEGATES = nameSet("not don't dont never without avoid");
const ENTERS = nameSet("in inside within into");
const OWNS = nameSet("in of on");
const LEAVES_THE_REMOVED = nameSet("from of to for on at by above below before after around near under");
const KINDS = nameSet("function method class interface type struct enum trait constant");
const OPENERS = nameSet("the a an new its in inside into to from and");
/** Nouns for a reference to a name. "Remove the parse call" leaves `parse` as it is. */
const REFERENCES = nameSet("call calls import imports usage usages reference references test tests");
const FOLDERS = nameSet("folder directory");
const FILLERS = nameSet(
  "the a an and also old new unused obsolete legacy existing file folder directory module",
);

const SENTENCE_END = /(?<=\S)[.;!?](?:\s+|$)/;
/** Brackets after a word that do not make it a call: "fix(parser): …" and "file(s)". */
const NO_CALL = /(?<=(?:^|[\s*])\p{L}\p{Ll}{1,15})\((?:[^()]{1,60}\)!?:|e?s\))/gu;
const TOKEN = /(`)?([\p{L}\p{N}_$@~./*[][\p{L}\p{M}\p{N}_$@~./*#:+'[\]\0-]*(?:[?!](?=`))?)(\()?/gu;

/** The names in a text. Each of `paths` is one name, though it holds spaces. */
export function findMentions(text: string, paths: string[] = []): Mention[] {
  // A plan holds no control character of its own.
  const joined = paths.reduce((all, path) => all.replaceAll(path, () => path.replaceAll(" ", "\0")), text);
  return joined.replace(NO_CALL, " $&").split(SENTENCE_END).flatMap(mentionsInSentence);
}

function mentionsInSentence(sentence: string): Mention[] {
  const tokens = [...sentence.matchAll(TOKEN)].map(
    ({ 0: token, 1: backtick, 2: written = "", 3: call, index }) => ({
      name: trimPunctuation(written).replaceAll("\0", " "),
      marked: Boolean(backtick ?? call),
      isOwner: /^`?'s /.test(sentence.slice(index + token.length)) || written.endsWith("'s"),
      runsOn: /^`?(?:'s)? \p{L}/u.test(sentence.slice(index + token.length, index + token.length + 5)),
    }),
  );
  const wordAt = (index: number): string => tokens[index]?.name.toLowerCase() ?? "";
  const ownedBefore = (index: number): string | undefined => {
    const preposition = wordAt(index - 1) === "the" ? index - 2 : index - 1;
    return OWNS.has(wordAt(preposition)) ? tokens[preposition - 1]?.name : undefined;
  };

  const mentions: Mention[] = [];
  let action: Mention["action"] = "change";
  let direct = false;
  let negated = false;
  let lastVerb = "";
  for (const [index, { name, marked, runsOn, isOwner }] of tokens.entries()) {
    const word = marked ? "" : wordAt(index);
    // In "remove unused imports", the second is no verb.
    const verb: Mention["action"] | undefined =
      action === "remove" && direct && REFERENCES.has(word) ? undefined : verbAction(word);
    if (NEGATES.has(word)) negated = true;
    else if (word === "but" || word === "then") negated = false;
    else if (verb) [action, direct, lastVerb] = [verb, true, word];
    else if (
      ENTERS.has(word) ||
      (action === "remove" && LEAVES_THE_REMOVED.has(word)) ||
      // "Call a from b" changes b.
      (word === "from" && lastVerb.startsWith("call"))
    ) {
      [action, direct] = ["change", false];
    } else if (!FILLERS.has(word) && !KINDS.has(word)) {
      // The two must be a whole phrase, unlike those in "at function head" and "the HTTP method override".
      const opensPhrase = (start: number): boolean => direct || OPENERS.has(wordAt(start - 1));
      const introduced =
        (KINDS.has(wordAt(index - 1)) && opensPhrase(index - 1) && !isStopWord(word)) ||
        (KINDS.has(wordAt(index + 1)) && opensPhrase(index)) ||
        (direct && wordAt(index + 1) === "in" && /[./]/.test(wordAt(index + 2)));
      const isLeftAlone = negated || (action === "remove" && REFERENCES.has(wordAt(index + 1)));
      const next = wordAt(index + 1);
      const isMoved =
        direct && lastVerb === "move" && /^(?:in)?to$/.test(next) && /\w\.\w/.test(wordAt(index + 2));
      const isFolder = FOLDERS.has(wordAt(index + 1));
      mentions.push({
        name,
        action: isLeftAlone ? "use" : action === "remove" && isOwner ? "change" : isMoved ? "remove" : action,
        direct: direct || negated,
        marked,
        introduced,
        isFolder,
        isModifier: runsOn && !isStopWord(next) && !KINDS.has(next) && !isVerb(next) && !next.endsWith("ly"),
        isOverhauled: direct && OVERHAULS.has(lastVerb) && (!runsOn || isStopWord(next) || KINDS.has(next)),
        possibleMembers: [runsOn ? tokens[index + 1]?.name : undefined, ownedBefore(index)].filter(
          (each) => each !== undefined,
        ),
      });
      // A list of names shares its verb, and any other word ends the object. A sentence's first word is its verb.
      const isName = marked || /[./#_*]|\p{Ll}\p{Lu}/u.test(name);
      direct = index === 0 ? !isName : direct && isName;
    }
  }
  return mentions;
}

export function isVerb(word: string): boolean {
  return verbAction(word) !== undefined;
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
