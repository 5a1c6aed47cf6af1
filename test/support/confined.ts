import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { SandboxPolicy } from "../../src/system/sandbox/policy.ts";
import { openSandbox } from "../../src/system/sandbox/sandbox.ts";
import { findWorkspace } from "../../src/system/workspace.ts";
import { Sandbox } from "./sandbox.mjs";

/** A scratch repository whose home is also this process's, until the test ends. */
export function scratch(options = {}) {
  const box = new Sandbox(options);
  for (const name of ["HOME", "XDG_RUNTIME_DIR", "GIT_CONFIG_NOSYSTEM"]) vi.stubEnv(name, box.env[name]);
  for (const name of ["XDG_CONFIG_HOME", "XDG_CACHE_HOME"]) vi.stubEnv(name, undefined);
  box.write(join(box.home, ".gitconfig"), "[user]\nname = t\nemail = t@example.com\n");
  onTestFinished(async () => {
    vi.unstubAllEnvs();
    await box.close();
  });
  return box;
}

/** The product's sandbox, opened in a scratch repository. The mode "none" is no policy. */
export async function confined(box, mode = "workspace-write", { cwd = box.repo, network, ...rest } = {}) {
  const policy = mode === "none" ? undefined : new SandboxPolicy(mode, { network });
  const sandbox = await openSandbox({
    policy,
    workspace: await findWorkspace(cwd),
    cwd,
    env: box.env,
    ...rest,
  });
  box.onClose(() => sandbox.close());
  return { ...sandbox, sh: (script, options = {}) => sandbox.run(script, { timeoutMs: 60_000, ...options }) };
}
