// Building context from a large store, against plain FTS5 queries on the same database, in turn.
import { anyOf, printTable, seeded, storeOf, textOf, wordsOf, workspaceOf } from "./recall-data.mjs";

const PASTED_LENGTH = 100_000;

export async function measureSpeed(repositories, questions, size) {
  const history = repositories.flatMap((each) => each.history);
  const prompts = repositories.flatMap(({ plans }) => plans.map(textOf));
  const workspace = workspaceOf(history);
  const store = storeOf(madeUp(history, size), workspace, workspace.commit);
  const pasted = prompts.join("\n").slice(0, PASTED_LENGTH);
  const times = {};
  const time = async (name, work) => {
    const start = performance.now();
    const result = await work();
    times[name] ??= [];
    times[name].push(performance.now() - start);
    return result;
  };
  let answered = 0;
  for (const prompt of prompts) {
    const words = wordsOf(prompt.replace(/^\w+(\(.*?\))?!?:/, "")).slice(0, 4);
    if (words.length < 4) continue;
    await time("FTS5, any of four words", () => store.bm25("plain", anyOf(words)));
    await time("FTS5, all of four words", () => store.bm25("plain", anyOf(words).replaceAll(" OR ", " ")));
    if ((await time("context", () => store.sent(prompt))).length > 0) answered++;
    await time("context, with 100 KB pasted", () => store.sent(`${prompt}\n${pasted}`));
  }
  const at = (each, share) =>
    Number(each.toSorted((a, b) => a - b)[Math.floor(each.length * share)].toFixed(2));
  const rows = Object.entries(times).map(([name, each]) => [
    name,
    { p50: at(each, 0.5), p95: at(each, 0.95) },
  ]);
  printTable(`Milliseconds, with ${size} memories`, Object.fromEntries(rows));
  let silent = 0;
  for (const question of questions) if ((await store.sent(question)).length === 0) silent++;
  console.log(`${answered} of ${times.context.length} prompts got notes, and so a call of git.`);
  console.log(`${silent} of ${questions.length} questions (model-labelled) got nothing.`);
}

/** Real words at their real rates: one commit's subject and files, and the whole messages of two others. */
function madeUp(history, size) {
  const pick = seeded(7);
  return Array.from({ length: size }, () => ({
    ...pick(history),
    steps: [pick(history), pick(history)].map(textOf),
  }));
}
