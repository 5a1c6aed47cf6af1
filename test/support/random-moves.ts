// Seeded moves of every kind that bears on a verdict, in a world so small that intents meet in every way.
import { moveSchemas } from "../../src/intents/moves/schemas.ts";
import { EMPTY_GIST } from "../../src/intents/verdicts/gist.ts";
import { seeded } from "./fleet/workload.ts";

const IDS = [..."ABCDEFGHIJKL"];
const FILES = ["a.js", "b.js", "lib/c.js", "lib/d.js", "lib/deep/e.js", "test/f.js", "docs/g.md", "docs"];
const FOLDERS = [".", "lib", "lib/deep", "test"];
const SYMBOLS = ["Cart", "Cart.add", "add", "price", "tax", "mail"];
const STEMS = ["cart", "price", "tax", "user", "list", "mail", "send", "sort", "page"];
const WORKTREES = ["/v", "/w", "/x", "/y", "/z"];

/** Returns a function that makes the next move, given `find` for the intents and the last answer. */
export function randomMoves(seed) {
  const random = seeded(seed);
  const chance = (share) => random() < share;
  const one = (list) => list[Math.floor(random() * list.length)];
  const some = (most, make) => [...new Set(Array.from({ length: Math.floor(random() * (most + 1)) }, make))];
  let count = 0;

  const claim = () => ({
    action: one(["change", "change", "create", "remove", "use", "use"]),
    ...(chance(0.8) && { path: chance(0.9) ? one(FILES) : one(FOLDERS) }),
    ...(chance(0.7) && { symbol: one(SYMBOLS) }),
    ...(chance(0.15) && { whole: true }),
    ...(chance(0.15) && { concept: one(["billing", "search"]) }),
  });
  const gist = () => {
    const subject = some(4, () => one(STEMS));
    const symbols = () => some(2, () => one(SYMBOLS)).map((symbol) => [symbol, 0.9]);
    return {
      ...{ ...EMPTY_GIST, subject, summary: subject },
      terms: chance(0.5) ? [["common", 1]] : subject.map((stem) => [stem, subject.length ** -0.5]),
      files: some(2, () => one(FILES)).map((path) => ({ path, weight: 0.9, symbols: symbols() })),
      newTypes: chance(0.25)
        ? [
            one([
              ["Cart", "cart"],
              ["PriceList", "price list"],
            ]),
          ]
        : [],
      newThings: chance(0.25) ? [one(["new cart", "big price list", "list"])] : [],
    };
  };
  const facts = () => ({ claims: some(2, claim), gists: some(1, gist), alreadyHas: [] });
  const file = (worktree = one(WORKTREES)) => ({ worktree, path: one(FILES) });
  const edit = ({ worktree }) => ({
    ...file(chance(0.8) ? worktree : undefined),
    ...{ before: "/before", after: "/after", overwrites: false },
  });
  const write = (edit) => ({
    ...{ ...edit, kind: one(["announced", "fresh"]), wrote: [], erased: [] },
    claims: some(1, () => ({
      action: one(["change", "remove"]),
      path: edit.path,
      symbol: one(SYMBOLS),
      seen: true,
    })),
    brokenContracts: some(1, () => ({ symbol: one(SYMBOLS), contract: `(${count++})` })),
  });
  const finding = (intent, against, path) => ({
    ...{ intent, against },
    overlaps: some(1, () => ({
      ...{ severity: one(["hold", "hold", "notice"]), evidence: "has edited it", cause: `edit ${path}` },
      ...(chance(0.6) && { merge: "fails" }),
    })),
  });
  const place = () => ({ command: "git", folder: "/", worktree: one(WORKTREES) });
  const change = (intent) => ({
    call: `call ${count++}`,
    edits: some(2, () => edit(intent)),
    discards: chance(0.15)
      ? [{ ...place(), paths: [], takes: [], removes: one([undefined, "worktree", "repository"]) }]
      : [],
    refMoves: chance(0.1) ? [{ ...place(), ref: `refs/heads/${one(IDS)}`, deletes: true, to: null }] : [],
    ...(chance(0.3) && { stash: one(["adds", "takes"]) }),
    unseenIn: [],
  });
  const claimant = (id) => {
    const isSubagent = chance(0.2);
    return {
      ...{ id, agent: "test", worktree: one(WORKTREES), branch: id, owner: { pid: 1, started: "" } },
      session: isSubagent ? one(["A", "B"]) : id,
      subagent: isSubagent ? { lineage: [id], borrowsPlan: chance(0.2) } : null,
      ...one([{}, { syncs: true }, { waitsForMerge: true }]),
    };
  };
  const plan = () => ({ summary: `Plan ${count++}`, steps: [] });

  const PARAMS = {
    submit: ({ id, revision }) => ({
      claimant: claimant(id),
      revision: revision + 1,
      plan: plan(),
      mayWait: chance(0.9),
      facts: facts(),
    }),
    change: (intent) => ({
      ...{ revision: intent.revision, mayWait: true, facts: null },
      change: intent.request?.change ?? change(intent),
      renamed: some(1, () => file()),
    }),
    report: (intent) => ({
      writes: [...intent.pending.flatMap(({ edits }) => edits), ...some(1, () => edit(intent))].map(write),
      over: intent.pending.map(({ call }) => call),
      branch: intent.id,
    }),
    end: ({ id, footprints }) => ({
      ...{ ending: one(["finished", "interrupted"]), why: "done" },
      unmerged: footprints.map(({ worktree, path }) => ({
        worktree,
        branch: id,
        fork: "",
        files: [path],
        marks: [],
        hasLandedPart: false,
      })),
    }),
    fate: ({ ended }) => ({ endedAt: ended?.at ?? null, fate: { state: "merged", why: "landed" } }),
    collide: ({ id }) => ({
      findings: [finding(one(IDS.filter((other) => other !== id)), "work", one(FILES))],
    }),
    stillConflicts: () => ({ other: one(IDS), files: [] }),
    rivals: (intent) => ({ edits: [edit(intent)], renamed: some(1, () => file()) }),
    rehearse: () => ({ worktree: one(WORKTREES), branch: null, plan: plan(), facts: facts() }),
    finishedInTheWay: facts,
    standing: ({ revision }) => ({ revision }),
    withdraw: ({ request, pending }) => ({ call: request?.change?.call ?? pending[0]?.call ?? "" }),
    idle: () => ({ releaseAfterMs: 1000, pause: one([null, null, "question"]) }),
    pause: () => ({ pause: one([null, "question"]) }),
    gatesRan: () => ({ gates: one(["passed", "failed", null]) }),
    synced: () => ({ snapshot: "1", actor: "user", summary: "synced", files: "a.js", hasAsked: false }),
    alreadyHas: () => ({ alreadyHas: some(3, () => one(IDS)) }),
    tookIn: ({ request }, find) => ({
      versions: (request?.conflicts ?? []).map(
        ({ intent }) => `${intent}@${find(intent)?.idleUntil ?? find(intent)?.ended?.at}`,
      ),
      ...{ commit: "c", hasChanged: true },
    }),
    tookBack: () => ({ commits: ["c"] }),
    takeOver: ({ owner }) => ({ owner, gone: owner }),
  };
  const MOVES = [
    ...Object.keys(PARAMS),
    ..."allow allow replan cancelHold release cancel carryOn awaitInput forgoSync".split(" "),
    ..."submit change change report end".split(" ").flatMap((move) => Array(4).fill(move)),
  ];

  return (find, last) => {
    if (last?.result?.rivals) {
      const { rivals, stamp } = last.result;
      const path = last.params.change.edits[0]?.path ?? "a.js";
      const findings = rivals.map(({ other, against }) => finding(other.id, against, path));
      return { move: "change", params: { ...last.params, facts: { claims: [], findings, stamp } } };
    }
    const id = one(IDS);
    const intent = find(id);
    const move = intent ? one(MOVES) : "submit";
    const params = { intent: id, ...PARAMS[move]?.(intent ?? { id, revision: 0 }, find) };
    return { move, params: moveSchemas[move].params.parse(params) };
  };
}
