// When V8 optimises the parser's WebAssembly. Left to itself it does so after a few lines have been parsed, as it counts
// a loop's turns by the size of its body, and a lexer is one huge loop. That takes over 0.1 s of CPU.
import { setFlagsFromString } from "node:v8";

/** The newest Node that is known to have the flag. A V8 that does not know one says so on the terminal. */
const NEWEST_NODE_TRIED = 26;
const NODE = Number.parseInt(process.versions.node, 10);

/** How much a function runs before it is optimised, in V8's units. A still later one would slow a large index. */
const BUDGET = { usual: NODE === 20 ? 1_800_000 : 13_000_000, late: 200_000_000 };

/**
 * Loads WebAssembly that is optimised only once it has done much work. The flag is then put back, since V8 refuses
 * all bytecode that was made under other flags, Node's own included.
 */
export async function withLateOptimizing<Loaded>(load: () => Promise<Loaded>): Promise<Loaded> {
  if (NODE > NEWEST_NODE_TRIED) return load();
  setFlagsFromString(`--wasm-tiering-budget=${BUDGET.late}`);
  try {
    return await load();
  } finally {
    setFlagsFromString(`--wasm-tiering-budget=${BUDGET.usual}`);
  }
}
