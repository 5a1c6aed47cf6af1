// A repository of any size, made of small modules.
import { letCheckoutsAge } from "./master-ground.mjs";

const FILES_PER_FOLDER = 50;
const WORDS =
  `account basket cache device export filter graph header invoice journal key ledger message notice
  order payment queue report session token upload vendor widget zone`.split(/\s+/);

/** Commits the modules from `first` up to `end`. */
export async function addModules(sandbox, first, end) {
  for (let number = first; number < end; number++)
    sandbox.write(moduleOf(number).path, moduleOf(number).source);
  sandbox.git("init", "--initial-branch=main");
  // No repacking behind the measurements, and one pack in place of an object for each file.
  sandbox.git("config", "gc.auto", "0");
  sandbox.git("-c", "core.bigFileThreshold=1", "add", "--all");
  sandbox.git("commit", "--quiet", "--message=Import");
  await letCheckoutsAge(sandbox, [sandbox.repo]);
}

/** Small, and alike in their words, so that a plan's words are found in a fixed share of them. */
export function moduleOf(number) {
  const [first, second, third] = [1, 24, 576].map((step) => WORDS[Math.floor(number / step) % WORDS.length]);
  const symbol = `${first}Of${second[0].toUpperCase()}${second.slice(1)}${number}`;
  const source = `/** Finds the ${first} of a ${second}, by its ${third}. */
export function ${symbol}(${second}) {
  return ${second}.${first}s.find((each) => each.${third} === ${number});
}
`;
  const path = `src/part${Math.floor(number / FILES_PER_FOLDER)}/${first}-${number}.js`;
  const prose = { summary: `Speed up ${symbol}`, steps: [`Look the ${first} up by its ${third}`] };
  return { path, source, prose, listed: { ...prose, changes: [`${path}#${symbol}`] } };
}
