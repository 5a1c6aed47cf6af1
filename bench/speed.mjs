// Measures each row of the speed table beside its reference, and prints the table.
// Usage: npm run bench -- [--quick] [NAME]...
import { readdirSync } from "node:fs";
import { parseArgs } from "node:util";

const SUFFIX = ".rows.mjs";
const HEADINGS = ["What", "Measured", "Reference", "Ratio", "Target", "Met"];

try {
  const { values, positionals } = parseArgs({
    options: { quick: { type: "boolean", default: false } },
    allowPositionals: true,
  });
  const rows = [];
  for (const group of choose(await loadGroups(), positionals)) rows.push(...(await measure(group, values)));
  if (rows.length > 0) console.log(tableOf(rows));
} catch (error) {
  fail(error.message);
}

/** Each exports `name` and `measure({ quick })`. This file runs from dist/bench, with all of them bundled in. */
function loadGroups() {
  const files = readdirSync(new URL("../../bench/speed", import.meta.url));
  const stems = files.filter((file) => file.endsWith(SUFFIX)).map((file) => file.slice(0, -SUFFIX.length));
  return Promise.all(stems.sort().map((stem) => import(`./speed/${stem}.rows.mjs`)));
}

function choose(groups, wanted) {
  const names = groups.map(({ name }) => name);
  const unknown = wanted.find((name) => !names.includes(name));
  if (unknown) throw new Error(`there are no rows named "${unknown}". The names are ${names.join(", ")}.`);
  return groups.filter(({ name }) => wanted.length === 0 || wanted.includes(name));
}

/** A group that cannot be measured does not cost the others their rows. */
async function measure(group, { quick }) {
  console.error(`Measuring ${group.name}…`);
  try {
    return await group.measure({ quick });
  } catch (error) {
    fail(`${group.name} was not measured: ${error.message}`);
    return [];
  }
}

function fail(message) {
  console.error(`bench: ${message}`);
  process.exitCode = 1;
}

function tableOf(rows) {
  const lines = [HEADINGS, ...rows.map(cellsOf)];
  const widths = HEADINGS.map((_, column) => Math.max(...lines.map((cells) => cells[column].length)));
  const rule = widths.map((width) => "-".repeat(width));
  return lines
    .toSpliced(1, 0, rule)
    .map((cells) => `| ${cells.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`)
    .join("\n");
}

function cellsOf({ what, value, unit, reference, referenceValue, ratio, target, met }) {
  return [
    what,
    `${figure(value)} ${unit}`,
    reference === undefined ? "" : `${reference}: ${figure(referenceValue)} ${unit}`,
    ratio === undefined ? "" : `${figure(ratio)} ×`,
    target ?? "",
    target === undefined ? "" : met ? "yes" : "no",
  ];
}

function figure(number) {
  return Number(number.toPrecision(3)).toLocaleString("en-US", { maximumFractionDigits: 6 });
}
