// Replays a run in the foreground, and prints the two side by side.
import { TetherError } from "../../../core/errors.ts";
import { REDACTED } from "../../../core/redaction.ts";
import { shellWord } from "../../../core/text.ts";
import type { HarnessJob } from "../../../harness/job.ts";
import { type Records, rootOf } from "../../../harness/records.ts";
import { comparedRun, filesChangedBy } from "../../../harness/replay/comparison.ts";
import { startReplay } from "../../../harness/replay/start.ts";
import { differencesFrom, replaySpecOf } from "../../../harness/replay/terms.ts";
import { inStartingTree } from "../../../harness/replay/worktree.ts";
import { nameForSession } from "../../../harness/session-names.ts";
import { runSpecsOf } from "../../../harness/spec.ts";
import { requireWholeChecks } from "../../../harness/start.ts";
import { UnredactedTexts } from "../../../harness/unredacted-texts.ts";
import { siteOf } from "../../../landing/worktrees/site.ts";
import type { SessionRecord } from "../../../store/record.ts";
import { LOCATING_VARIABLES } from "../../../system/git/git.ts";
import { refuseIfWrapped } from "../../../system/nesting.ts";
import { tellUser } from "../../../system/stdio.ts";
import { requireGitFolder } from "../../../system/workspace.ts";
import { driveInForeground } from "../../foreground.ts";
import { exitWith } from "../../launch.ts";
import { branchOfSession, sessionNamed } from "../../names/recorded.ts";
import { type OutputOptions, print } from "../../views/output.ts";
import { clearProgress, showProgress } from "../../views/progress.ts";
import { exitCodeOf, nextStep } from "../../views/session-view.ts";
import { withMaster } from "../../with-master.ts";
import { sideBySide } from "./view.ts";

export interface ReplayOptions extends OutputOptions {
  model?: string;
  verify?: string[];
}

export function run(name: string, options: ReplayOptions): Promise<never> {
  refuseIfWrapped("replay");
  return exitWith(async (records) => {
    const { sessions, workspace } = records;
    const gitFolder = requireGitFolder(workspace, "replay");
    const original = rootOf(records, await sessionNamed(records, name, "replay"));
    if (original.kind === "wrap")
      throw new TetherError(
        `${name} is a wrapped ${original.agent} session, and only \`tether run\` and \`tether pipeline\` keep their starting tree.`,
      );

    const job = await start(records, { ...original, name }, options).finally(clearProgress);
    const { worktree } = job.workspace;
    const changed = await filesChangedBy(gitFolder, worktree, () => driveInForeground(job));
    const [first, replay] = [
      comparedRun(sessions, original.id, await changedFilesOf(original)),
      comparedRun(sessions, job.root.id, changed),
    ];
    const names = [original, replay].map((each) => nameForSession(records, each));
    print(options, { original: first, replay }, () => sideBySide([first, replay], names));
    tellUser(
      [
        ...nextStep(replay, names[1] ?? ""),
        `Its work stays in ${worktree}. To throw that away: git worktree remove --force ${shellWord(worktree)}`,
      ].join("\n"),
    );
    return exitCodeOf(replay);
  });
}

async function start(
  records: Records,
  original: SessionRecord & { name: string },
  { model, verify = [] }: ReplayOptions,
): Promise<HarnessJob> {
  const spec = new UnredactedTexts(verify).restore(replaySpecOf(original, model));
  const specs = runSpecsOf({ ...original, spec });
  if (specs.some(({ outputSchema }) => outputSchema?.includes(REDACTED)))
    throw new TetherError(
      `${original.name} cannot be replayed, as its output schema held what looked like a secret, which was not stored. Use \`tether run\`.`,
    );
  requireWholeChecks(specs);
  const foreign = verify.find((gate) => !specs.some(({ gates }) => gates.includes(gate)));
  if (foreign !== undefined)
    throw new TetherError(
      "a replay has the original's gates, and --verify only gives one again that held a secret.",
    );

  const note = (message: string): void => {
    clearProgress();
    tellUser(message);
  };
  const branch = branchOfSession(records, original)?.replace(/-?replay(?:-\d+)?$/, "");
  const request = {
    site: siteOf(records.workspace),
    run: original,
    name: branch ? `${branch}-replay` : "replay",
    progress: { doing: showProgress, note },
  };
  for (const variable of LOCATING_VARIABLES) delete process.env[variable];
  return withMaster((master) =>
    inStartingTree({ ...request, master }, async ({ root, name }) => {
      const job = await startReplay(records, original, spec, root);
      note(`replaying ${original.name} as ${name}, in ${root}.`);
      for (const difference of differencesFrom(original)) note(difference);
      return job;
    }),
  );
}

/** A run has its intent's id. One with no intent was read-only, or was a replay itself. */
async function changedFilesOf(session: SessionRecord): Promise<string[] | null> {
  if (runSpecsOf(session).every(({ policy }) => policy.mode === "read-only")) return [];
  const listing = withMaster((master) => master.request("status", { idPrefix: session.id, all: true }));
  const [intent] = await listing.catch(() => []);
  return intent?.changedFiles.toSorted() ?? null;
}
