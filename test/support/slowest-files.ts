// A reporter that ends a run with its slowest files.
import { relative } from "node:path";

const MOST_FILES = 10;

export default class SlowestFiles {
  onTestRunEnd(modules) {
    if (modules.length <= MOST_FILES) return;
    const rows = modules
      .map((module) => ({
        file: relative(".", module.moduleId),
        seconds: module.diagnostic().duration / 1000,
      }))
      .sort((one, other) => other.seconds - one.seconds)
      .slice(0, MOST_FILES)
      .map(({ file, seconds }) => `${seconds.toFixed(0).padStart(6)} s  ${file}`);
    console.log(["The slowest files:", ...rows].join("\n"));
  }
}
