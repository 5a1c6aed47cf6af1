// What can be known of the agent that calls: whether it is wrapped, and how it is sandboxed.
import * as z from "zod";
import { withRecords } from "../harness/records.ts";
import { isWrapped, wrappedVariable } from "../system/nesting.ts";
import { ancestorsOf } from "../system/paths.ts";
import { ancestorPids, livenessOf } from "../system/processes.ts";
import { SandboxPolicy } from "../system/sandbox/policy.ts";

/** The capability for which Codex sends its sandbox with each call, and the key that it is sent under. */
export const CODEX_SANDBOX = "codex/sandbox-state-meta";

const entrySchema = z.object({ access: z.string(), path: z.object({ path: z.string().optional() }) });
const codexSandboxSchema = z.object({
  permissionProfile: z.object({
    type: z.string(),
    network: z.string().optional(),
    file_system: z.object({ type: z.string(), entries: z.array(entrySchema).optional() }).optional(),
  }),
});

/**
 * TETHER_WRAPPED for the session that this server runs under, if the agent did not pass it on; Codex gives a server
 * only a few variables. Without it, a run would wait for its own caller's claims, and the caller would pass for its user.
 */
export async function wrappingVariable(): Promise<NodeJS.ProcessEnv> {
  if (isWrapped()) return {};
  const sessions = await withRecords(process.cwd(), ({ sessions }) => sessions.unfinished());
  const [nearest] = ancestorPids().flatMap((pid) =>
    sessions.filter(({ owner }) => owner.pid === pid && livenessOf(owner) === "alive"),
  );
  return nearest ? wrappedVariable(nearest.id, [], nearest.owner) : {};
}

/**
 * The widest sandbox for a call with this metadata. A server runs outside its agent's sandbox, and only Codex says what
 * that is. A description of it that cannot be read allows nothing.
 */
export function narrowedToCaller(
  widest: SandboxPolicy,
  meta: Record<string, unknown> | undefined,
): SandboxPolicy {
  if (meta?.[CODEX_SANDBOX] === undefined) return widest;
  const profile = codexSandboxSchema.safeParse(meta[CODEX_SANDBOX]).data?.permissionProfile;
  if (profile?.type === "disabled") return widest;
  const { type, entries = [] } = profile?.file_system ?? {};
  const isWritable = entries.some(
    ({ access, path: { path } }) => access === "write" && path && ancestorsOf(process.cwd()).includes(path),
  );
  const network = widest.network && profile?.network === "enabled";
  return new SandboxPolicy(isWritable || type === "unrestricted" ? widest.mode : "read-only", { network });
}
