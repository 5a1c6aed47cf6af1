import type { Command } from "commander";
import { ExitCode, messageOf } from "../../../core/errors.ts";
import { explainFault } from "../../../core/faults.ts";
import { openWorkspace } from "../../../system/workspace.ts";
import { addJsonCommand } from "../../declarations.ts";
import { alignColumns, type OutputOptions, print } from "../../views/output.ts";
import { withProgress } from "../../views/progress.ts";
import type { Check } from "./machine-checks.ts";

interface CheckReport {
  name: string;
  status: "ok" | "warn" | "fail";
  detail: string;
}

export function declare(program: Command): void {
  addJsonCommand(
    program,
    "doctor",
    "check the install, this repository's state and the agents' guards",
    "doctor",
  ).action(doctor);
}

async function doctor(options: OutputOptions): Promise<void> {
  const { MACHINE_CHECKS } = await import("./machine-checks.ts");
  const { workspaceChecks } = await import("./workspace-checks.ts");
  const checks: Record<string, Check> = {
    ...MACHINE_CHECKS,
    ...(await openWorkspace().then(workspaceChecks, (error) => ({
      repository: () => Promise.reject(error),
    }))),
  };
  const reports: CheckReport[] = [];
  for (const [name, check] of Object.entries(checks))
    reports.push(await withProgress(`checking ${name}`, () => runCheck(name, check)));

  const ok = reports.every(({ status }) => status !== "fail");
  print(options, { ok, checks: reports }, () =>
    alignColumns(
      reports.flatMap(({ name, status, detail }) =>
        detail.split("\n").map((line, index) => (index === 0 ? [status, name, line] : ["", "", line])),
      ),
    ),
  );
  if (!ok) process.exitCode = ExitCode.usage;
}

async function runCheck(name: string, check: Check): Promise<CheckReport> {
  try {
    const found = await check();
    return typeof found === "string"
      ? { name, status: "ok", detail: found }
      : { name, status: "warn", detail: found.warn };
  } catch (error) {
    return { name, status: "fail", detail: messageOf(explainFault(error) ?? error) };
  }
}
