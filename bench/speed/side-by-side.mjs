// Measuring several things in turn, so that whatever else the machine does falls on all of them alike.
import { Sandbox } from "../../test/support/sandbox.mjs";

/** The median of each measure. A first round, which warms every cache, does not count. */
export async function mediansOf(measures, rounds) {
  const names = Object.keys(measures);
  const samples = Object.fromEntries(names.map((name) => [name, []]));
  for (let round = 0; round <= rounds; round++) {
    for (const turn of names.keys()) {
      const name = names[(round + turn) % names.length];
      const sample = await measures[name]();
      if (round > 0) samples[name].push(sample);
    }
  }
  return Object.fromEntries(names.map((name) => [name, percentile(samples[name], 50)]));
}

export function percentile(values, rank) {
  return values.toSorted((a, b) => a - b)[Math.floor((values.length * rank) / 100)];
}

export function ratioRow(what, value, unit, reference, referenceValue, { atMost, atLeast, above }) {
  const ratio = value / referenceValue;
  const row = { what, value, unit, reference, referenceValue, ratio };
  if (atMost) return { ...row, target: `≤ ${atMost} ×`, met: ratio <= atMost };
  if (atLeast) return { ...row, target: `≥ ${atLeast} ×`, met: ratio >= atLeast };
  return above ? { ...row, target: `> ${above} ×`, met: ratio > above } : row;
}

export function limitRow(what, value, unit, limit) {
  return { what, value, unit, target: `< ${limit} ${unit}`, met: value < limit };
}

export async function withMaster(options, use) {
  const sandbox = new Sandbox(options);
  try {
    const { code, stderr } = await sandbox.tether(["master", "start"]);
    if (code !== 0) throw new Error(stderr);
    return await use(sandbox);
  } finally {
    await sandbox.close();
  }
}
