import { join } from "node:path";
import type { Plan } from "../intents/plan.ts";
import { readTextFile } from "../system/files.ts";
import { compiledFile, tetherVersion } from "../system/installation.ts";
import type { Logger } from "../system/logger.ts";
import type { Clone } from "../system/workspace.ts";
import { checksum } from "./checksum.ts";
import { listConcepts } from "./concepts.ts";
import { CloneIndex } from "./indexing/clone-index.ts";
import { gitHistory, type HistorySource } from "./indexing/git-history.ts";
import type { Indexer } from "./indexing/indexer.ts";
import { isBinaryOrHuge } from "./indexing/skipped-files.ts";
import { mayHaveGrammar } from "./parsing/grammars.ts";
import { ParserPool } from "./parsing/parser-pool.ts";
import { RecentOutlines } from "./parsing/recent-outlines.ts";
import { readPlan, sourcesOf } from "./read-plan.ts";
import type { PlanContext, PlanReading, Registry } from "./registry.ts";

/** Opens a clone's registry, which starts nothing until it is first used. */
export function openRegistry(
  { stateFolder }: Clone,
  log: Logger,
  historyOf: (worktree: string) => HistorySource = gitHistory,
): Registry {
  const script = compiledFile("parser-worker.js");
  const extractor = checksum([tetherVersion(), readTextFile(script) ?? ""]);
  const parser = new ParserPool(script, log);
  const outlines = new RecentOutlines(parser);
  const cloneIndex = new CloneIndex({ path: join(stateFolder, "index.db"), extractor, parser, log });
  const histories = new WeakMap<Indexer, HistorySource>();

  async function refresh(root: string): Promise<void> {
    await cloneIndex.use(root, (indexer) => indexer.refresh());
  }

  function refreshAside(root: string): void {
    refresh(root).catch((error) => log.warn({ err: error }, "indexing failed"));
  }

  async function readWhole(plan: Plan, context: PlanContext, indexer: Indexer): Promise<PlanReading> {
    const history = histories.get(indexer) ?? historyOf(context.worktree);
    histories.set(indexer, history);
    const [commits, index] = await Promise.all([history(), indexer.refresh()]);
    return readPlan(plan, context, { index, commits });
  }

  async function read(plan: Plan, context: PlanContext, indexer: Indexer): Promise<PlanReading> {
    const sources = sourcesOf(plan, context, indexer.index);
    if (!sources) return readWhole(plan, context, indexer);
    const index = await indexer.glanceAt(sources);
    // The rest of the index only weighs the plan's words, for which an old one will do. Later plans should have one.
    if (!index.isWhole) setImmediate(refreshAside, context.worktree);
    return readPlan(plan, context, { index, commits: [] });
  }

  return {
    refresh,
    progress: (root) => cloneIndex.progress(root),
    read: (plan, context) => cloneIndex.use(context.worktree, (indexer) => read(plan, context, indexer)),
    async outline(path, content) {
      if (!mayHaveGrammar(path) || isBinaryOrHuge(content)) return [];
      return (await outlines.of(path, content)) ?? [];
    },
    concepts: ({ worktree, concepts }) =>
      cloneIndex.use(worktree, async (indexer) => listConcepts(await indexer.refresh(), concepts)),
    async close() {
      cloneIndex.close();
      await parser.close();
    },
  };
}
