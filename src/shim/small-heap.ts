// V8 flags that keep the shim's heap small. Without them, a shim takes about 1.4 times the memory in a long transcript.

/** When the flags are set: after bin/compiled.cjs has saved its bytecode, which V8 rejects under other flags. */
const AFTER_MS = 6000;
/** The newest Node that is known to have the flags. A V8 that does not know one says so on the terminal. */
const NEWEST_NODE_TRIED = 24;
const FLAGS = "--semi-space-growth-factor=1 --optimize-for-size";

/**
 * Sets the flags, as a `#!` line cannot portably pass them. All that a shim allocates is garbage at once, but V8
 * answers a busy transcript by growing its young generation to 48 MB, and its old one to four times what is live.
 */
export function keepHeapSmall(): void {
  if (Number.parseInt(process.versions.node, 10) > NEWEST_NODE_TRIED) return;
  const stopGrowth = async (): Promise<void> => (await import("node:v8")).setFlagsFromString(FLAGS);
  setTimeout(stopGrowth, AFTER_MS).unref();
}
