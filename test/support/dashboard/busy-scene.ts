// A shop with something in every view. Its runs are real, with a scripted model; its live agents are plans
// put straight to the real master.
import { setTimeout as sleep } from "node:timers/promises";
import { MasterClient } from "../../../src/protocol/client.ts";
import { ownIdentity } from "../../../src/system/processes.ts";
import { findWorkspace } from "../../../src/system/workspace.ts";
import { call, httpError, say, tokens, wordsKept } from "../scripted-model.mjs";

const functions = (...names) => names.map((name) => `export function ${name}() {}\n`).join("\n");

export const SHOP = {
  "src/auth/session.js": `export class SessionStore {}\n\n${functions("readCookie")}`,
  "src/auth/login.js": functions("signIn", "signOut"),
  "src/billing/invoice.js": functions("renderInvoice", "totalOf"),
  "src/billing/tax.js": "export const rate = () => 0.2;\n",
  "src/cart/cart.js": functions("addItem", "removeItem"),
  "src/search/query.js": functions("parseQuery", "rankResults"),
  "test/cart.sh": "exit 0\n",
  "test/tax.sh": "grep -q Math.round src/billing/tax.js || { echo 'expected 20, got 19.998'; exit 1; }\n",
};

/** `worded` may add to every text that a user or a model wrote, and `pauseMs` spreads the work over time. */
export async function playBusyScene(sandbox, { worded = (text) => text, pauseMs = 0 } = {}) {
  await sandbox.json([
    "mem",
    "pin",
    "money",
    worded("Tax and invoice amounts are whole cents, never floats"),
  ]);
  await playRuns(sandbox, worded);
  const { id } = (await sandbox.json(["thread", "list"])).find(({ objective }) =>
    objective.includes("Round tax"),
  );
  await sandbox.json(["thread", "add-step", id, worded("Say in the README how tax is rounded")]);
  await sandbox.json([
    "thread",
    "checkpoint",
    id,
    "New invoices are right",
    "--decision",
    worded("Round half up"),
  ]);
  await playQueue(sandbox, worded);
  await playAgents(sandbox, worded, pauseMs);
}

async function playRuns(sandbox, worded) {
  const act = (words, cmd, stdin = undefined) => [
    say(worded(words)),
    call("act", { cmd, stdin }),
    tokens(4200, 180),
    wordsKept(),
  ];
  const model = await sandbox.model([
    act("The rate is applied in tax.js, so I will start there.", "bash cat src/billing/tax.js"),
    act(
      "Amounts should stay in cents.",
      "edit write src/billing/tax.js",
      "export const tax = (c) => c * 0.2;\n",
    ),
    act("That should do it.", "done Tax is worked out in cents"),
    act(
      "The gate shows a fraction of a cent. Rounding once, at the end.",
      "edit write src/billing/tax.js",
      "export const tax = (c) => Math.round(c * 0.2);\n",
    ),
    act("The test passes now.", "done", worded("Tax is rounded to whole cents, once for each invoice.")),
    act("Looking for the cart's limits.", "bash cat src/cart/limits.js"),
    act(
      "No limit is set anywhere in the cart, so any quantity of any item can be added to it.",
      "done There is no limit",
    ),
    act(
      "There are two ways to do this.",
      "done --ask Should old invoices keep the tax that they were issued with?",
    ),
  ]);
  const provider = await sandbox.model(
    Array(20).fill((request) => synthesize(request, worded)),
    [],
    { scriptsChores: true },
  );
  sandbox.write(
    `${sandbox.home}/.config/tether/config.yaml`,
    `unmerged: handoff\nsynthesis: api\nsynthesis_model: local/small\nendpoints:\n  local:\n    base_url: ${provider.url}/v1\n`,
  );
  const env = { OPENAI_BASE_URL: `${model.url}/v1` };
  const run = (name, goal, flags = [], cwd = sandbox.repo) =>
    sandbox.tether(["run", "--model", `openai/${name}`, ...flags, worded(goal)], { cwd, env });

  await run(
    "large",
    "Round tax to whole cents",
    ["--verify", "sh test/tax.sh"],
    sandbox.addWorktree("tax-rounding"),
  );
  await run("small", "Find out how many items a cart can hold");
  while ((await sandbox.json(["jobs"])).some(({ state }) => state !== "failed")) await sleep(100);
  await run("large", "Show the rounded tax in cents on each invoice");
}

function synthesize({ news }, worded) {
  if (news.includes("cart")) return [httpError(401, "Incorrect API key provided")];
  const { traces, observations } = JSON.parse(/\{"(?:goal|observations)":\S.*\}/.exec(news)[0]);
  const finding = {
    kind: "fix",
    title: worded(traces ? "The tax test failed on a fraction of a cent" : "Round tax once, at the end"),
    text: worded(
      "Multiplying cents by the tax rate leaves fractions, which test/tax.sh rejects. Use Math.round on the result.",
    ),
    files: ["src/billing/tax.js"],
  };
  const ids = (traces ?? observations).map(({ id }) => id);
  const answer = traces
    ? { observations: [{ ...finding, traces: ids }] }
    : { memories: [{ ...finding, observations: ids }] };
  return [say(JSON.stringify(answer)), tokens(2100, 140)];
}

/** A branch with no intent, which the queue turns down. */
async function playQueue(sandbox, worded) {
  const worktree = sandbox.addWorktree("cart-limits");
  sandbox.write(`${worktree}/src/cart/limits.js`, "export const MOST_ITEMS = 0;\n");
  sandbox.write(`${worktree}/test/cart.sh`, `echo '${worded("expected 3 items, got 0")}'; exit 1\n`);
  sandbox.git("-C", worktree, "add", ".");
  sandbox.git("-C", worktree, "commit", "-m", "Limit the cart");
  sandbox.git("worktree", "remove", worktree);
  sandbox.setGitUser();
  await sandbox.tether(["land", "cart-limits", "--yes", "--verify", "sh test/cart.sh"]);
}

async function playAgents(sandbox, worded, pauseMs) {
  const { master, submit } = await joinMaster(sandbox);
  const start = async (agent, branch, summary, plan) => {
    await sleep(pauseMs);
    return submit(
      worded(summary),
      { steps: [worded("Make the change"), "Cover it with a test"], ...plan },
      { agent, branch: worded(branch) },
    );
  };
  const [store, signIn, invoice, rank] = [
    "auth/session.js#SessionStore",
    "auth/login.js#signIn",
    "billing/invoice.js#renderInvoice",
    "search/query.js#rankResults",
  ].map((target) => `src/${target}`);

  const synonyms = await start("opencode", "synonyms", "Rank synonyms below exact matches", {
    changes: [rank],
  });
  await start("claude", "signed-tokens", "Replace the session store with signed tokens", {
    removes: [store],
    changes: [signIn],
  });
  const stock = await start("claude", "in-stock", "Put items in stock first in search", { changes: [rank] });
  await start("codex", "idle-expiry", "Expire sessions after 30 idle minutes", { changes: [store] });
  await master.request("allow", { idPrefix: stock });
  await start("codex", "pdf-invoices", "Render invoices as PDF", { changes: [invoice] });
  await master.request("end", { intent: synonyms, ending: "finished" });
  await start("opencode", "rate-limit", "Limit failed sign-ins to five a minute", { changes: [signIn] });
  await master.request("end", { intent: stock, ending: "finished" });
  await start("claude", "vat-numbers", "Print the buyer's VAT number on invoices", { changes: [invoice] });
  await sleep(pauseMs);
}

/** `submit` resolves to the intent's id, whatever the verdict. It lives as long as this process. */
export async function joinMaster(sandbox) {
  await sandbox.tether(["master", "start"]);
  const master = new MasterClient(await findWorkspace(sandbox.repo));
  sandbox.onClose(() => master.close());
  const context = {
    worktree: sandbox.repo,
    cwd: sandbox.repo,
    editsAreSeen: true,
    sharedFiles: [],
    concepts: [],
  };

  async function submit(summary, plan, { agent = "claude", branch = "main" } = {}) {
    const id = crypto.randomUUID();
    const claimant = { id, session: id, agent, branch, worktree: sandbox.repo, owner: ownIdentity() };
    const request = {
      claimant,
      revision: 1,
      plan: { summary, steps: [], ...plan },
      alongside: [],
      context,
      mayWait: true,
    };
    while ((await master.request("admit", request)).verdict === "busy");
    return id;
  }
  return { master, submit };
}
