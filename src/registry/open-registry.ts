import { existsSync } from "node:fs";
import { join } from "node:path";
import { readTextFile } from "../system/files.ts";
import { compiledFile, tetherVersion } from "../system/installation.ts";
import type { Logger } from "../system/logger.ts";
import type { Clone } from "../system/workspace.ts";
import { checksum } from "./checksum.ts";
import { listConcepts } from "./concepts.ts";
import { Catalog } from "./indexing/catalog.ts";
import { FactFinder } from "./indexing/fact-finder.ts";
import { gitHistory, type HistorySource } from "./indexing/git-history.ts";
import { IndexCache } from "./indexing/index-cache.ts";
import { Indexer } from "./indexing/indexer.ts";
import { isBinaryOrHuge } from "./indexing/skipped-files.ts";
import { mayHaveGrammar } from "./parsing/grammars.ts";
import { ParserPool } from "./parsing/parser-pool.ts";
import { RecentOutlines } from "./parsing/recent-outlines.ts";
import { readPlan } from "./read-plan.ts";
import type { Registry } from "./registry.ts";

interface Worktree {
  indexer: Indexer;
  history: HistorySource;
}

/** Opens a clone's registry, which starts nothing until it is first used. */
export function openRegistry(
  { stateFolder }: Clone,
  log: Logger,
  historyOf: (worktree: string) => HistorySource = gitHistory,
): Registry {
  const script = compiledFile("parser-worker.js");
  const extractor = checksum([tetherVersion(), readTextFile(script) ?? ""]);
  const cache = new IndexCache(join(stateFolder, "index.db"), extractor, log);
  const parser = new ParserPool(script, log);
  const outlines = new RecentOutlines(parser);
  const finder = new FactFinder(cache, parser);
  const catalog = new Catalog();
  const worktrees = new Map<string, Worktree>();

  function worktreeAt(root: string): Worktree {
    const worktree = worktrees.get(root) ?? {
      indexer: new Indexer(root, catalog, finder),
      history: historyOf(root),
    };
    worktrees.set(root, worktree);
    return worktree;
  }

  async function refresh(root: string): Promise<void> {
    await worktreeAt(root).indexer.refresh();
    for (const [other, { indexer }] of worktrees) {
      if (indexer.progress || existsSync(other)) continue;
      indexer.releaseFiles();
      worktrees.delete(other);
    }
    if (![...worktrees.values()].some(({ indexer }) => indexer.progress)) parser.rest();
    catalog.sweep();
    cache.settle(catalog.size);
  }

  return {
    refresh,
    progress(root) {
      const progress = worktrees.get(root)?.indexer.progress;
      return progress && { ...progress };
    },
    async read(plan, context) {
      const { indexer, history } = worktreeAt(context.worktree);
      const [commits] = await Promise.all([history(), refresh(context.worktree)]);
      return readPlan(plan, context, { index: indexer.index, commits });
    },
    async outline(path, content) {
      if (!mayHaveGrammar(path) || isBinaryOrHuge(content)) return [];
      return (await outlines.of(path, content)) ?? [];
    },
    async concepts(context) {
      const { indexer } = worktreeAt(context.worktree);
      await refresh(context.worktree);
      return listConcepts(indexer.index, context.concepts);
    },
    async close() {
      await parser.close();
      cache.close();
    },
  };
}
