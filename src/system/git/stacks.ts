// What each branch is stacked on. A stack is JSON in the message of a commit under refs/tether/stacks, whose
// parents keep what it names from being collected. The branch's config has the stack's id, so git itself carries
// that through a rename, and forgets it with the branch.
import { randomBytes } from "node:crypto";
import * as z from "zod";
import { writeConfig } from "./config.ts";
import { git, gitOutput, records } from "./git.ts";

const REFS = "refs/tether/stacks/";
const ID_SETTING = /^branch\.(.+)\.tetherstack\n([0-9a-f]+) (.+)$/;

const objectId = z.string().regex(/^[0-9a-f]{40,64}$/);

/** One branch's own work, as it was when another took it in. */
const layerSchema = z.object({
  /** The id of that branch's stack. A remote's branch or a detached HEAD has its name or path instead. */
  id: z.string(),
  round: z.number(),
  intent: z.string().nullable(),
  worktree: z.string().nullable(),
  branch: z.string().nullable(),
  files: z.array(z.string()),
  /** The base commit under it, and the foundation on top of that from which its own changes count. */
  base: objectId,
  foundation: objectId,
  /** Its own commits, oldest first, and the one that its branch was at. */
  commits: z.array(objectId),
  tip: objectId,
  /** A commit on top of `tip`, of what was uncommitted. */
  snapshot: objectId.nullable(),
  /** The uncommitted files that its branch has left out of its commits, each as a blob's id and a path. */
  leftOut: z.array(z.string()).optional(),
  takenAt: z.number(),
});

const stackSchema = z.object({
  /** The base commit that the foundation holds. */
  base: objectId,
  /** The commit that the branch's own commits sit on. */
  foundation: objectId,
  /** The unlanded work in the foundation: parents and their parents, each after those that it needs. */
  layers: z.array(layerSchema),
  /**
   * How often the branch has taken in work that was stacked on its own. Each time, what it had done so far became
   * a layer under that work, so `layers` may name the branch itself.
   */
  round: z.number(),
  /** The ids of the work that was taken out, which a parent must not bring back. */
  dropped: z.array(z.string()),
  /** The latest layers to have landed. Their own branches may not be able to tell. */
  landed: z.array(layerSchema),
});

export type Layer = z.infer<typeof layerSchema>;
export type Stack = z.infer<typeof stackSchema>;

export interface StoredStack {
  stack: Stack;
  /** The commit that holds it, and when that was made. */
  record: string;
  writtenAt: number;
}

/** What a branch was stacked on at its last sync, without its own earlier rounds. The user may have rebased since. */
export async function readStack(cwd: string, branch: string): Promise<Stack | undefined> {
  const id = (await readStackIds(cwd)).get(branch);
  const stack = id === undefined ? undefined : (await readStacks(cwd, id)).get(id)?.stack;
  return stack && { ...stack, layers: stack.layers.filter((layer) => layer.id !== id) };
}

/** By id: every stack of the clone, those of deleted branches too, or `only` that one. */
export async function readStacks(cwd: string, only = ""): Promise<Map<string, StoredStack>> {
  const format = "--format=%(refname:lstrip=3) %(objectname) %(committerdate:unix) %(contents:body)%00";
  const entries = records(await gitOutput(cwd, ["for-each-ref", format, stackRef(only)]));
  return new Map(
    entries.flatMap((entry) => {
      const [id = "", record = "", seconds, ...json] = entry.trim().split(" ");
      const stack = parseStack(json.join(" "));
      return stack ? [[id, { stack, record, writtenAt: Number(seconds) * 1000 }] as const] : [];
    }),
  );
}

/** By branch: the id of its stack. `git branch --copy` copies an id, which stays with the branch that had it first. */
export async function readStackIds(cwd: string): Promise<Map<string, string>> {
  const { stdout } = await git(cwd, ["config", "-z", "--get-regexp", "^branch\\..*\\.tetherstack$"]);
  const settings = records(stdout).flatMap((record) => {
    const [, branch, id, madeFor] = ID_SETTING.exec(record) ?? [];
    return branch && id ? [{ branch, id, madeFor }] : [];
  });
  const ownerOf = (id: string): string | undefined => {
    const sharers = settings.filter((each) => each.id === id);
    return (sharers.find(({ branch, madeFor }) => branch === madeFor) ?? sharers[0])?.branch;
  };
  const owned = settings.filter(({ branch, id }) => ownerOf(id) === branch);
  return new Map(owned.reverse().map(({ branch, id }) => [branch, id]));
}

/** Gives each of these branches an id, and returns all ids. If two processes do so at once, the first one's counts. */
export async function assignStackIds(cwd: string, branches: string[]): Promise<Map<string, string>> {
  for (const branch of branches)
    await writeConfig(cwd, ["config", "--add", `branch.${branch}.tetherStack`, `${newStackId()} ${branch}`]);
  return readStackIds(cwd);
}

export function newStackId(): string {
  return randomBytes(8).toString("hex");
}

export function stackRef(id: string): string {
  return `${REFS}${id}`;
}

/** The message and the parents of the commit that stores a stack. */
export function recordOf(stack: Stack): { message: string; parents: string[] } {
  return { message: `Record a stack\n\n${JSON.stringify(stack)}\n`, parents: commitsNamedBy(stack) };
}

export function commitsNamedBy({ base, foundation, layers, landed }: Stack): string[] {
  const ofLayers = [...layers, ...landed].flatMap((each) => [
    each.base,
    each.foundation,
    each.tip,
    topOf(each),
  ]);
  return [...new Set([foundation, base, ...ofLayers])];
}

/** The commit that has all of a layer. */
export function topOf(layer: Pick<Layer, "tip" | "snapshot">): string {
  return layer.snapshot ?? layer.tip;
}

function parseStack(json: string): Stack | undefined {
  try {
    return stackSchema.parse(JSON.parse(json));
  } catch {
    return undefined;
  }
}
