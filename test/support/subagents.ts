// Scripts a run of tether's own agent together with its subagents.
import { onTestFailed } from "vitest";
import { act, newHarness } from "./harness.ts";

const MOST_REQUESTS = 200;

/**
 * A scratch repository whose model has a list of replies for each goal. `heard(goal)` is all that the session with that
 * goal has been told, and `requests(goal)` what it has sent.
 */
export async function newFamily(scripts, options = {}) {
  const left = Object.fromEntries(Object.entries(scripts).map(([goal, replies]) => [goal, [...replies]]));
  const runs = [];
  // Anywhere but in its own session, a goal is quoted within a string.
  const goalOf = ({ raw }) => Object.keys(left).find((goal) => raw.includes(`:${JSON.stringify(goal)}`));
  const answer = (request) => {
    const reply = left[goalOf(request)]?.shift() ?? act("done --ask The script has run out");
    return typeof reply === "function" ? reply(runs.at(-1), sandbox) : reply;
  };
  const { sandbox, model } = await newHarness(Array(MOST_REQUESTS).fill(answer), options);
  onTestFailed(() => console.error(runs.map(({ stderr }) => stderr).join("\n")));

  const requests = (goal) => model.requests.filter((request) => goalOf(request) === goal);
  const heard = (goal) =>
    requests(goal)
      .map(({ news }) => news)
      .join("\n");
  const start = (...args) => {
    runs.push(sandbox.start(["tether", ...args]));
    return runs.at(-1);
  };
  return { sandbox, requests, heard, start, tether: (...args) => start(...args).ended };
}

/** A reply that is given only once the latest command has printed this. */
export const once = (pattern, reply) => (run) => run.says(pattern).then(() => reply);

/** A reply that is never given. */
export const never = () => new Promise(() => {});

export const branchesOf = (sandbox) =>
  sandbox.git("for-each-ref", "--format=%(refname:short)", "refs/heads").trim().split("\n");
