// Finds the work, asks, and waits while the queue lands it.
import { TetherError } from "../../../core/errors.ts";
import { isLive } from "../../../intents/intent.ts";
import { cleanUp } from "../../../landing/queue/chores.ts";
import { type Entry, exitCodeOf, isQueued, type Terms } from "../../../landing/queue/entry.ts";
import { NOTHING_UNCOMMITTED } from "../../../landing/queue/joining/commit.ts";
import { describeBusy, isAtWork } from "../../../landing/queue/joining/fitness.ts";
import { Survey } from "../../../landing/queue/joining/survey.ts";
import { readTerms } from "../../../landing/queue/joining/terms.ts";
import { entryFor, intentsOn, type Work } from "../../../landing/queue/joining/work.ts";
import { describeOthers } from "../../../landing/queue/others.ts";
import { type Queue, withQueue } from "../../../landing/queue/queue.ts";
import { withStanding } from "../../../landing/queue/rules/standing.ts";
import { RemoteBase } from "../../../landing/queue/turn/remote.ts";
import { describeProgress } from "../../../landing/queue/wording.ts";
import { reasonFor } from "../../../landing/stops.ts";
import { UNTRUSTED } from "../../../session/user-messages.ts";
import { refuseIfWrapped } from "../../../system/nesting.ts";
import { tellUser } from "../../../system/stdio.ts";
import { canAsk, requireConsent } from "../../consent.ts";
import { type CloneNow, readCloneNow } from "../../named-work.ts";
import { stopSignal } from "../../stop-signal.ts";
import {
  describeLanding,
  describeLeftOut,
  describePreview,
  type LandView,
  landViewOf,
  type Outcome,
  previewOf,
} from "../../views/land-view.ts";
import { type OutputOptions, print, printLines } from "../../views/output.ts";
import { clearProgress, showProgress } from "../../views/progress.ts";
import { withMaster } from "../../with-master.ts";
import { type Choice, chooseAll, chooseHere, chooseNamed, onlyAsShown } from "./choices.ts";

const INTERRUPTED = 130;

export interface LandOptions extends OutputOptions {
  all?: boolean;
  verify?: string[];
  squash?: boolean;
  push?: boolean;
  keep?: boolean;
  dryRun?: boolean;
  yes?: boolean;
}

export function run(names: string[], options: LandOptions): Promise<void> {
  if (options.all && names.length > 0)
    throw new TetherError("give ids and branches, or --all, but not both.");
  refuseIfWrapped("land");
  return withMaster(async (master, workspace) => {
    let began = Date.now();
    const [{ terms, hasUntrustedGates }, clone] = await Promise.all([
      readTerms(workspace, { ...options, gates: options.verify }),
      readCloneNow(master, workspace, "land"),
    ]);
    if (hasUntrustedGates) tellUser(UNTRUSTED);
    await withQueue(workspace, master, async (queue) => {
      const choose = (now: CloneNow): Promise<Choice> =>
        chooseWork(queue, now, terms, options.all ? "all" : names);
      let choice = await choose(clone).catch(async (error) => {
        // A killed command may have left nothing to land, and only its chores to do.
        if (!options.dryRun) await queue.tellMaster().then(() => cleanUp(queue));
        throw error;
      });
      if (options.dryRun || (!options.yes && canAsk())) {
        const view = await previewLanding(queue, choice, terms);
        if (options.dryRun) {
          print(options, view, () => describePreview(view, terms));
          process.exitCode = exitCodeOf(view.entries);
          return;
        }
        printLines(describePreview(view, terms), 2);
        await requireConsent();
        began = Date.now();
        choice = onlyAsShown(await choose(await readCloneNow(master, workspace, "land")), choice.work);
      }
      const outcomes = await land(queue, choice.work, terms, began);
      const view = landViewOf(outcomes, choice.leftOut, terms, queue.store.landingsSince(began));
      print(options, view, () => describeLanding(view));
      const asked = outcomes.flatMap(({ entry, work }) => (work ? entry.standing : []));
      process.exitCode = exitCodeOf(choice.hasUnseen ? [...asked, { state: "blocked" }] : asked);
    });
  });
}

async function chooseWork(
  queue: Queue,
  clone: CloneNow,
  terms: Terms,
  names: string[] | "all",
): Promise<Choice> {
  const survey = await Survey.take(queue, terms, clone);
  const choice = await (names === "all"
    ? chooseAll(clone, survey)
    : names.length > 0
      ? chooseNamed(clone, survey, names)
      : chooseHere(clone, survey));
  if (choice.work.length > 0) return choice;
  const hint = "No finished work is waiting. To land a branch that no agent has worked on, give its name.";
  const why = choice.leftOut.length > 0 ? describeLeftOut(choice.leftOut).join("\n") : hint;
  throw new TetherError(`there is nothing to land on ${terms.baseBranch}.\n${why}`);
}

async function previewLanding(queue: Queue, choice: Choice, terms: Terms): Promise<LandView> {
  const { preview } = await import("../../../landing/queue/combining/preview.ts");
  const prospects = await preview(queue, choice.work, terms).catch((error) => {
    throw new TetherError(`nothing can land, as ${reasonFor(error)}`);
  });
  const pushes = terms.push || prospects.some(({ queuedTerms }) => queuedTerms?.push);
  const remote = pushes
    ? await RemoteBase.find(queue.base(terms.baseBranch).home, terms.baseBranch)
    : undefined;
  return previewOf(prospects, choice, terms, await remote?.unpushed());
}

async function land(queue: Queue, work: Work[], terms: Terms, began: number): Promise<Outcome[]> {
  const signal = stopSignal();
  // The worktree that it was run in may be about to go.
  process.chdir(queue.base(terms.baseBranch).home);
  try {
    const { ours, theirs } = await entriesFor(queue, work, terms, signal);
    queue.join(ours, began);
    const entries = [...ours, ...theirs];
    const branches = entries.map(({ branch }) => branch);
    // Those that nobody waits for are taken along, so they are reported too.
    const leftBehind = queue.store
      .queued()
      .filter((each) => !branches.includes(each.branch) && !queue.isAwaited(each));
    const settled = await queue.settled(entries, {
      signal,
      onProgress: (queued) => showProgress(describeProgress(branches, queued)),
    });
    const removals = await cleanUp(queue);
    const takenAlong = leftBehind
      .flatMap(({ id }) => queue.store.find(id) ?? [])
      .filter((each) => !isQueued(each));
    return await Promise.all(
      [...takenAlong, ...settled].map(async (entry) => ({
        entry,
        work: work.find(({ branch }) => branch === entry.branch),
        removal: removals.get(entry.branch),
        others: await describeOthers(queue, entry),
      })),
    );
  } catch (error) {
    if (!signal.aborted) throw error;
    throw new TetherError(
      "stopped. What had not landed has left the queue, and is still on its branch.",
      INTERRUPTED,
    );
  } finally {
    clearProgress();
  }
}

/** An entry that another process is waiting for stays that process's. */
async function entriesFor(
  queue: Queue,
  work: Work[],
  terms: Terms,
  signal: AbortSignal,
): Promise<Record<"ours" | "theirs", Entry[]>> {
  const [theirs, ours]: [Entry[], Entry[]] = [[], []];
  for (const each of work) {
    signal.throwIfAborted();
    showProgress(`getting ${each.branch} ready`);
    const earlier = queue.store.latestOf(each.branch);
    if (earlier && isQueued(earlier) && queue.isAwaited(earlier)) theirs.push(earlier);
    else ours.push(await entryUnlessResumed(queue, each, terms));
  }
  return { ours, theirs };
}

/** An idle agent may have been given more to do while the commits before this one ran their hooks. */
async function entryUnlessResumed({ master }: Queue, work: Work, terms: Terms): Promise<Entry> {
  const now = work.intents.some(isLive) ? await master.request("status", { all: false }) : [];
  const busy = intentsOn(work.branch, now).find(isAtWork);
  if (!busy) return entryFor(work, terms);
  const entry = await entryFor({ ...work, uncommitted: NOTHING_UNCOMMITTED }, terms);
  return withStanding(entry, { state: "blocked", reason: describeBusy(busy) }, Date.now());
}
