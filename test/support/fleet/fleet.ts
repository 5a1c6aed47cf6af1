import { setTimeout as sleep } from "node:timers/promises";
import { SimulatedAgent } from "./simulated-agent.ts";
import { tasksFrom } from "./workload.ts";

const JOINING_AT_ONCE = 100;

/**
 * `agents` work, pausing about `pauseMs` before each move, and `idlers` have `idleIntents` each and only renew.
 * A tenth of the tasks want a hot symbol, and each repository has one of those to 50 working agents.
 */
export async function startFleet(
  owner,
  { urls, token, agents: count, idlers = 0, idleIntents = 1, repositories = 1, pauseMs = 0, contested = 0.1 },
) {
  const hotSymbols = Math.ceil(count / repositories / 50);
  const pause = () => pauseMs > 0 && sleep(2 * pauseMs * Math.random());
  const all = Array.from({ length: count + idlers }, (_, number) => {
    const works = number < count;
    return new SimulatedAgent({
      ...{ number, urls, token },
      // Neighbours go to different replicas, and so every repository is on both.
      repository: `example.com/fleet-${Math.floor(number / urls.length) % repositories}`,
      nextTask: tasksFrom(number, { contested: works ? contested : 0, hotSymbols }),
      pause: works ? pause : () => {},
    });
  });
  const close = () => Promise.all(all.map((agent) => agent.close()));
  owner.onClose(close);
  const joining = all.values();
  const join = async () => {
    for (const agent of joining) {
      await agent.connect();
      for (let begun = 0; agent.number >= count && begun < idleIntents; begun++) await agent.begin();
    }
  };
  await Promise.all(Array.from({ length: JOINING_AT_ONCE }, join));

  const agents = all.slice(0, count);
  const atWork = new Set(agents);
  const failures = [];
  let isEnding = false;
  const working = agents.map(async (agent) => {
    try {
      await agent.fallOutOfStep();
      do await agent.work();
      while (!isEnding);
      atWork.delete(agent);
    } catch (error) {
      failures.push(error);
    }
  });
  const movesMade = () => agents.flatMap(({ moves }) => moves).filter(({ move }) => move !== "renew").length;

  return {
    all,
    agents,
    close,
    async untilMoreMoves(more) {
      for (const target = movesMade() + more; movesMade() < target; await sleep(50))
        if (failures[0]) throw failures[0];
    },
    /** Each finishes its task. Returns those that cannot, once nobody has moved for `patienceMs`. */
    async finish(patienceMs = 20_000) {
      isEnding = true;
      for (let before = -1; atWork.size > 0 && movesMade() > before; ) {
        before = movesMade();
        await Promise.race([Promise.all(working), sleep(patienceMs, undefined, { ref: false })]);
      }
      if (failures[0]) throw failures[0];
      return [...atWork];
    },
  };
}
