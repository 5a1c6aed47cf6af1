// Whether a turn's last message leaves the work waiting for an answer. A closing offer does not: "Want me to commit
// this?" follows finished work. Any other question does, in any language, as half-done work must not pass for finished.

/** Only the end of a message is read. */
const MOST_CHARACTERS = 4000;
/** How many lines may follow a question, besides a list: "Either is quick. I lean to the first." */
const CLOSING_LINES = 2;

const FENCED_CODE = /^ *(```|~~~)[\s\S]*?(?:^ *\1|$(?![\s\S]))/gm;
const QUOTED = /`[^`\n]*`|"[^"\n]*"(?!\s*$)|“[^”\n]*”(?!\s*$)|\bhttps?:\S*[^\s?]|^ *>.*|^ *\|.*/gm;
const LIST_ITEM = /^\s*(?:[-*+•]|\(?(?:\d+|[a-z])[.)]|option \w+[:.])\s/i;
const SENTENCE_END = /(?<=[.!?])["”)]?\s+|(?<=[。？！؟])/;
const QUESTION_MARK = /[?？؟]["”')\s]*$/;

const anyOf = (...patterns: string[]): RegExp => new RegExp(`\\b(?:${patterns.join("|")})\\b`, "i");

/** A request for an answer that has no question mark. */
const REQUEST = anyOf(
  "(?:let me know|tell me) (?:which|whether|what|where|how you|when you)",
  "please (?:confirm|choose|pick|clarify|advise|specify|provide|decide)",
  "(?:need|awaiting|waiting for|wait for) your (?:answer|approval|confirmation|decision|go-ahead|input|permission|reply)",
  "(?:once|until) you (?:confirm|decide|choose|answer|approve)",
  "(?:let me know|tell me|say the word).*(?:proceed|continue|go ahead|carry on)",
);
/** A question that wants no answer. */
const COURTESY = anyOf(
  "(?:anything|something|what) (?:else|more|further)",
  "any (?:other|more|further) \\w+",
  "any questions",
  "(?:does|did) (?:that|this|it) (?:help|make sense|answer)",
  "(?:how|what) can i help",
  "what(?:'s| is)? next",
  "(?:do|work on|tackle) next",
);
const OFFER = anyOf(
  "(?:want|like|need) me to",
  "(?:shall|should|can|may) (?:i|we)",
  "would you like",
  "do you want",
  "ready to",
);
/** What is offered once work is done: to hand it in, to check it, or something more. */
const AFTERTHOUGHT = anyOf(
  "commit|push|merge|pull request|pr",
  "also|too|as well",
  "(?:run|add|write) (?:\\w+ ){0,3}(?:tests?|suite|linter)",
  "update the (?:docs|documentation|readme|changelog)",
  "explain|summary|summari[sz]e|walk (?:you )?through|show you",
);
/** An offer that is a choice, or is to do the rest. */
const GOING_ON = anyOf(
  "which|instead",
  "proceed|continue|go (?:on|ahead)|carry on|keep going|finish|the rest|remaining",
);
const DONE = anyOf("done|finished|completed?|implemented|fixed|tests (?:now |all )?pass(?:ed)?");
const UNFINISHED = anyOf(
  "so far|half(?:way)?|partly|partially|not (?:yet|done|finished|complete)|(?:haven't|have not) (?:yet|finished)",
  "still (?:needs?|ha(?:s|ve) to|to do|fail(?:s|ing)?)",
  "before i (?:can )?(?:go|continue|proceed|finish|carry)",
  "(?:step|part|phase) (?:\\d|one)",
);

export function asksUser(message: string): boolean {
  const prose = message.replace(FENCED_CODE, "").slice(-MOST_CHARACTERS).replace(QUOTED, "…");
  const text = prose.replace(/(?<=\S)[*_]+|[*_]+(?=\S)/g, "").replaceAll("’", "'");
  return closingLines(text)
    .flatMap((line) => line.split(SENTENCE_END))
    .some((sentence) => needsAnswer(sentence, text));
}

/** The last lines, with any lists among them, since a question's choices follow it. */
function closingLines(text: string): string[] {
  const lines = text.split("\n").filter((line) => line.trim() !== "" && !line.startsWith("#"));
  const starts = lines.flatMap((line, index) => (LIST_ITEM.test(line) || /^\s/.test(line) ? [] : index));
  return lines.slice(starts.at(-CLOSING_LINES) ?? 0);
}

function needsAnswer(sentence: string, message: string): boolean {
  if (!QUESTION_MARK.test(sentence)) return REQUEST.test(sentence) && !COURTESY.test(sentence);
  if (UNFINISHED.test(message)) return true;
  if (COURTESY.test(sentence)) return false;
  if (!OFFER.test(sentence)) return true;
  if (GOING_ON.test(sentence.replace(/go ahead and/i, ""))) return true;
  return !AFTERTHOUGHT.test(sentence) && (/\bor\b/i.test(sentence) || !DONE.test(message));
}
