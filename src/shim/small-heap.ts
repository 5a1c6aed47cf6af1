/** Bytecode is refused under other flags than it was made with, so this waits until bin/compiled.cjs has kept it. */
const AFTER_MS = 6000;
/** A V8 that does not know a flag says so on the terminal. */
const NEWEST_NODE_TRIED = 24;
const FLAGS = "--semi-space-growth-factor=1 --optimize-for-size";

/**
 * All that a shim allocates is garbage at once, but V8 answers a busy transcript by growing its young
 * generation to 48 MB, and its old one to four times what is live. A `#!` line cannot portably pass flags.
 */
export function keepHeapSmall(): void {
  if (Number.parseInt(process.versions.node, 10) > NEWEST_NODE_TRIED) return;
  const stopGrowth = async (): Promise<void> => (await import("node:v8")).setFlagsFromString(FLAGS);
  setTimeout(stopGrowth, AFTER_MS).unref();
}
