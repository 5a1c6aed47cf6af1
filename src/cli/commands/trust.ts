import { refuseIfWrapped } from "../../shim/nesting.ts";
import { repositorySettingsPath } from "../../system/settings.ts";
import { readSettingsFile } from "../../system/settings-file.ts";
import { trust } from "../../system/trust.ts";
import { findWorkspace } from "../../system/workspace.ts";
import { printLines } from "../output.ts";

export async function trustCommand(): Promise<void> {
  refuseIfWrapped("trust");
  const workspace = await findWorkspace();
  const path = repositorySettingsPath(workspace);
  const { safe_commands: commands = [] } = await readSettingsFile(path);
  if (commands.length === 0) return printLines([`There are no commands to trust in ${path}.`]);

  trust(workspace, commands);
  printLines([
    "Until this list changes, agents may run these with no plan:",
    ...commands.map((command) => `  ${command}`),
  ]);
}
