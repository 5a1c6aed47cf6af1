// A small repository for tests of the edit guard, and what those tests keep asking about it.
import { intents, newSandbox } from "./acting.ts";
import { startBareAgent } from "./bare-agent.ts";

export const CART = "src/cart.js";

export const SHOP = {
  [CART]: `import { round } from "./money.js";

export class Cart {
  add(item) {
    this.items.push(item);
  }

  total() {
    const sum = this.items.reduce((all, item) => all + item.price, 0);
    return round(sum);
  }
}

export function isEmpty(cart) {
  return cart.items.length === 0;
}
`,
  "src/money.js": "export function round(amount) {\n  return Math.round(amount);\n}\n",
  "README.md": "# Shop\n\nIt sells things.\n\n## Use\n\nStart it.\n",
  "CHANGELOG.md": "# Changes\n\n- First release\n",
  "package.json": '{\n  "dependencies": {\n    "a": "1"\n  }\n}\n',
  ".gitignore": "/build/\n",
};

/** Arguments for an agent's `edit`. The first two change one line. */
export const FLOOR = [CART, "return round(sum);", "return Math.floor(sum);"];
export const CEIL = [CART, "return round(sum);", "return Math.ceil(sum);"];
export const FREEZE = [CART, "push(item)", "push(Object.freeze(item))"];

/** Agents A, B and so on. Each has a worktree and a branch of its own, unless they are `together`. */
export async function openShop({ together = false, ...options } = {}) {
  const sandbox = newSandbox({ files: SHOP, ...options });
  const worktrees = new Map();
  const worktreeOf = (name) => {
    if (!worktrees.has(name))
      worktrees.set(
        name,
        together ? sandbox.repo : sandbox.addWorktree(name.toLowerCase().replaceAll(" ", "-")),
      );
    return worktrees.get(name);
  };
  return {
    sandbox,
    worktreeOf,
    start: (name, settings) => startBareAgent(sandbox, name, { cwd: worktreeOf(name), ...settings }),
    intentOf: async (name) => (await intents(sandbox)).findLast(({ summary }) => summary === name),
    gitOf: (name, ...args) => sandbox.git("-C", worktreeOf(name), ...args),
    contentOf: (name, path = CART) => sandbox.read(`${worktreeOf(name)}/${path}`),
  };
}
