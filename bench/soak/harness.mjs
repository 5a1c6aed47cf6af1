// What the soaks share: running one from the command line, judging it, and waiting for it to come to rest.
import { setTimeout as sleep } from "node:timers/promises";

export const POLL_MS = 200;

/** Has `play` run an open soak, prints its tally and what each check found, and exits. */
export async function runSoak(soak, play, checks) {
  for (const signal of ["SIGINT", "SIGTERM"])
    process.once(signal, () => soak.close().finally(() => process.exit(1)));
  let hasPassed = false;
  try {
    await play();
    for (const [name, counts] of Object.entries(soak.tally())) {
      const parts = Object.entries(counts).map(([what, count]) => `${count} ${what}`);
      console.log(`${name.padEnd(8)}${parts.join(", ")}`);
    }
    const findings = Object.entries(await judge(soak, checks));
    for (const [check, problems] of findings) {
      console.log(`${(problems.length === 0 ? "ok" : "FAILED").padEnd(8)}${check}`);
      for (const problem of problems) console.log(`          ${problem}`);
    }
    hasPassed = findings.every(([, problems]) => problems.length === 0);
  } finally {
    await soak.close({ keepsFiles: !hasPassed });
    if (!hasPassed) console.log(`Its repository, database and logs are kept in ${soak.sandbox.root}.`);
  }
  process.exit(hasPassed ? 0 : 1);
}

/** By check, the problems that it found, if any. One that cannot be made has failed. */
export async function judge(soak, checks) {
  const findings = {};
  for (const [name, check] of Object.entries(checks)) {
    try {
      findings[name] = await check(soak);
    } catch (error) {
      findings[name] = [error.message];
    }
  }
  return findings;
}

/** Waits for a count to reach zero, for as long as it keeps reaching new lows. */
export async function whileFalling({ family, patienceMs }, count) {
  let lowest = { count: Number.POSITIVE_INFINITY, at: Date.now() };
  while (lowest.count > 0 && Date.now() - lowest.at < patienceMs) {
    await sleep(POLL_MS);
    family.adoptDescendants();
    const now = count();
    if (now < lowest.count) lowest = { count: now, at: Date.now() };
  }
}
