// Two clones of one remote, as on two machines: all that ours learns of theirs is what a team master relays.
import fs from "node:fs";
import { join } from "node:path";
import pino from "pino";
import { addEditFootprint } from "../../src/intents/footprint.ts";
import { compareAcrossMachines } from "../../src/master/edits/across-machines.ts";
import { measureExtent } from "../../src/master/edits/extents.ts";
import { withFootprint } from "../../src/master/edits/footprints.ts";
import { ParserThread } from "../../src/registry/parsing/parser-thread.ts";
import { mutate, randomFrom } from "./edit-pairs.ts";
import { PROJECT } from "./sandbox.mjs";

export const BASES = [
  "equal",
  "equal, both edited before",
  "theirs newer",
  "ours newer",
  "theirs not fetched",
];

/** The sandbox's repository is the remote. This process's git reads the sandbox's settings until that closes. */
export function twoClones(sandbox) {
  const parser = new ParserThread(join(PROJECT, "dist/parser-worker.js"), pino({ enabled: false }));
  const ownEnv = process.env;
  process.env = { ...sandbox.env };
  sandbox.onClose(() => {
    process.env = ownEnv;
    return parser.close();
  });
  const outline = async (path, text) =>
    (/\.[jt]s$/.test(path) && (await parser.parse("outline", path, text))) || [];
  const [ours, theirs] = ["ours", "theirs"].map((name) => cloneOf(sandbox, name, { outline }));
  /** What ours is told about an edit, given their footprints. */
  const compare = (edit, more = {}) =>
    compareAcrossMachines([edit], {
      against: "work",
      planned: [],
      footprints: theirs.footprints,
      edits: [],
      ...more,
    });
  return { ours, theirs, compare };
}

function cloneOf(sandbox, name, registry) {
  const worktree = join(sandbox.root, name);
  sandbox.git("clone", "--no-local", ".", worktree);
  let drafts = 0;
  const draft = (content) =>
    content === null ? null : sandbox.write(join(sandbox.root, "drafts", name, String(drafts++)), content);
  const clone = {
    worktree,
    footprints: [],
    git: (...args) => sandbox.git("-C", worktree, ...args),
    read: (path) => sandbox.read(join(worktree, path)),
    save: (path, content) =>
      content === null ? fs.rmSync(join(worktree, path)) : sandbox.write(join(worktree, path), content),
    commit() {
      clone.git("add", "--all");
      clone.git("commit", "--allow-empty", "--message", name);
    },
    /** An edit that is asked for, and not made. Null deletes the file; `more` overrides the edit's fields. */
    async propose(path, content, more = {}) {
      const file = join(worktree, path);
      const isFile = fs.existsSync(file) && fs.statSync(file).isFile();
      const before = draft(isFile ? fs.readFileSync(file) : null);
      const edit = { worktree, path, before, after: draft(content), overwrites: false, ...more };
      const traced = await withFootprint(edit, "whole file", registry, { sharedFiles: [], concepts: [] });
      return { ...traced, extent: await measureExtent(edit, null) };
    },
    async write(path, content) {
      const edit = await clone.propose(path, content);
      clone.save(path, content);
      clone.footprints = addEditFootprint(clone.footprints, { ...edit, worktree: "/elsewhere" });
      return edit;
    },
  };
  clone.git("switch", "--create", "topic");
  return clone;
}

/**
 * Yields `{ seed, bases, held, heldByLines, conflicts }` for seeded pairs of edits to one of `paths`. Pairs that
 * conflict for another reason than the two edits, such as with the remote's own commit, are left out.
 */
export async function* judgeAcrossClones(sandbox, paths, count, firstSeed = 1) {
  const clones = twoClones(sandbox);
  const start = sandbox.git("rev-parse", "HEAD").trim();
  for (let seed = firstSeed; seed < firstSeed + count; seed++) {
    sandbox.git("reset", "--hard", start);
    for (const clone of [clones.ours, clones.theirs]) {
      clone.git("checkout", "--force", "-B", "topic", start);
      clone.git("update-ref", "refs/remotes/origin/main", start);
      clone.footprints = [];
    }
    const bases = BASES[seed % BASES.length];
    const random = randomFrom(seed);
    const outcome = await playPair(sandbox, clones, bases, random.pick(paths), random);
    if (outcome) yield { seed, bases, ...outcome };
  }
}

async function playPair(sandbox, { ours, theirs, compare }, bases, path, random) {
  const length = sandbox.read(path).split("\n").length;
  const [focus, elsewhere] = [random.between(0, length), random.between(0, length)];
  const mutated = (side, near = focus) => mutate(side.read(path), near, random);
  if (bases === "equal, both edited before") {
    await theirs.write(path, mutated(theirs, random.between(0, length)));
    ours.save(path, mutated(ours, elsewhere));
    ours.commit();
  } else if (bases !== "equal") {
    sandbox.write(path, mutated(sandbox, random.pick([focus, elsewhere])));
    sandbox.commit();
    (bases === "ours newer" ? ours : theirs).git("pull", "--ff-only", "origin", "main");
    if (bases === "theirs newer") ours.git("fetch");
  }
  await theirs.write(path, mutated(theirs));
  theirs.commit();

  const content = mutated(ours);
  const edit = await ours.propose(path, content);
  const held = (await compare(edit)).length > 0;
  const footprints = theirs.footprints.map((footprint) => ({ ...footprint, claims: [] }));
  const heldByLines = (await compare(edit, { footprints })).length > 0;

  ours.save(path, content);
  ours.commit();
  theirs.git("fetch", ours.worktree, "+topic:refs/ours");
  const isBeside = conflict(theirs, "topic", "refs/ours^") || conflict(theirs, "topic^", "refs/ours");
  return isBeside ? undefined : { held, heldByLines, conflicts: conflict(theirs, "topic", "refs/ours") };
}

function conflict({ git }, one, other) {
  git("checkout", "--force", "--detach", one);
  try {
    git("merge", "--no-edit", other);
    return false;
  } catch (error) {
    if (!error.stdout.includes("CONFLICT")) throw error;
    return true;
  }
}
