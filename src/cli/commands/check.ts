import { type Command, Option } from "commander";
import { TetherError } from "../../core/errors.ts";
import { listSome } from "../../core/text.ts";
import { GENERIC, PROFILE_NAMES } from "../../profiles/classify.ts";
import { describeConflict } from "../../session/user-messages.ts";
import { currentBranch } from "../../system/git/head.ts";
import { loadSettings } from "../../system/settings/settings.ts";
import { addJsonCommand } from "../declarations.ts";
import { planContextHere } from "../plan-context.ts";
import { type PlanOptions, readPlanOption, withPlanOptions } from "../plan-option.ts";
import { MOST_LISTED, summariseClaims } from "../views/claims-view.ts";
import { alignColumns, type OutputOptions, print } from "../views/output.ts";
import { askWhileBusy, withMaster } from "../with-master.ts";

export function declare(program: Command): void {
  withPlanOptions(
    addJsonCommand(
      program,
      "check",
      "show the verdict that a plan would get, without submitting it",
      'check --plan "Rewrite src/auth.ts#signIn"',
    ),
  )
    .addOption(
      new Option(
        "--profile <name>",
        "whose plan it is; generic, a plain command, claims files whole",
      ).choices(PROFILE_NAMES),
    )
    .action(check);
}

async function check(options: PlanOptions & OutputOptions & { profile?: string }): Promise<void> {
  const plan = readPlanOption(options);
  if (!plan) throw new TetherError("check needs a plan. Give --plan TEXT or --plan-file FILE.");

  await withMaster(async (master, workspace) => {
    const settings = await loadSettings(workspace);
    const { waitsForMerge } = settings;
    const context = { ...planContextHere(workspace, settings), editsAreSeen: options.profile !== GENERIC };
    const branch = await currentBranch(workspace.worktree);
    const result = await askWhileBusy(() =>
      master.request("check", { plan, context, branch, waitsForMerge }),
    );
    print(options, result, () =>
      alignColumns([
        ["verdict", result.verdict],
        ["claims", summariseClaims(result.claims).join(", ") || "none"],
        ["concepts", listSome(result.concepts, MOST_LISTED) || "none found"],
        ["files", listSome(result.files, MOST_LISTED) || "none found"],
        ...result.conflicts.map((conflict) => ["held by", describeConflict(conflict)]),
        ...result.notices.map((notice) => ["near", describeConflict(notice)]),
      ]),
    );
  });
}
