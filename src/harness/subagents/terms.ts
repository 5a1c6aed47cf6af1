// What a subagent may do: all that its parent may, or less if the parent says so.
import { countOf } from "../../core/quantities.ts";
import { unique, without } from "../../core/text.ts";
import { type SandboxMode, SandboxPolicy } from "../../system/sandbox/policy.ts";
import { policyOf, type RunSpec } from "../spec.ts";
import { allowsHost } from "../tools/web/hosts.ts";
import { WEB } from "../tools/web.ts";

export interface SpawnRequest {
  goal: string;
  hasWorktree?: boolean;
  mode?: SandboxMode;
  network?: false;
  tools?: string[];
  webAllow?: string[];
  maxTokens?: number;
  /** How many it may spawn in turn. They come out of its parent's allowance. */
  subagents?: number;
}

export interface ParentTerms {
  spec: RunSpec;
  isSubagent: boolean;
  /** The specs of those that it has spawned so far. */
  spawned: RunSpec[];
}

/**
 * Throws, in words for the model, at anything wider than the parent has. A subagent has no gates: its part alone need
 * not pass those of the whole.
 */
export function specOfSubagent(parent: ParentTerms, request: SpawnRequest): RunSpec {
  const { spec } = parent;
  requireRoom(parent, request.subagents ?? 0);
  const { mode, network } = narrowPolicy(spec, request);
  return {
    model: spec.model,
    maxSteps: spec.maxSteps,
    gates: [],
    givenGates: [],
    skill: null,
    policy: { mode, network },
    tools: narrowTools(spec, request),
    webAllow: narrowHosts(spec, request),
    // It spends from its parent's budget too, so a higher limit gives it nothing more.
    maxTokens: request.maxTokens,
    subagents: request.subagents,
  };
}

function requireRoom({ spec: { subagents = 0 }, isSubagent, spawned }: ParentTerms, passedOn: number): void {
  if (isSubagent && passedOn > 0) throw new Error("your subagents cannot have any of their own.");
  const left = spawned.reduce((count, each) => count - 1 - (each.subagents ?? 0), subagents);
  if (left <= 0)
    throw new Error(
      `you have used your limit of ${countOf(subagents, "subagent")}. Give one more to do with agent send, or do it yourself.`,
    );
  if (passedOn >= left)
    throw new Error(`that makes ${countOf(1 + passedOn, "subagent")}, and you have ${left} left.`);
}

function narrowPolicy(spec: RunSpec, { mode, network, hasWorktree }: SpawnRequest): SandboxPolicy {
  const outer = policyOf(spec);
  const policy = new SandboxPolicy(mode ?? outer.mode, { network: network ?? outer.network });
  if (!outer.allows(policy)) throw new Error(`${policy.mode} is wider than your own sandbox, ${outer.mode}.`);
  if (hasWorktree && policy.mode === "read-only")
    throw new Error("a read-only subagent has no use for a worktree. Leave --worktree out.");
  return policy;
}

function narrowTools({ tools: own, webAllow }: RunSpec, { tools = own }: SpawnRequest): string[] {
  const besides = ["done", ...(webAllow?.length ? [WEB] : [])];
  const [lacking] = without(tools, [...own, ...besides]);
  if (lacking) throw new Error(`you have no tool "${lacking}" to give it. Yours are ${own.join(", ")}.`);
  return unique(without(tools, besides));
}

/** One that is given tools without `web`, or is cut off from the network, has no hosts unless it is given some. */
function narrowHosts({ webAllow: own = [] }: RunSpec, { webAllow, tools, network }: SpawnRequest): string[] {
  const lacking = webAllow?.find((host) => !allowsHost(own, host));
  if (lacking) throw new Error(`you may not fetch from ${lacking} yourself, so neither may a subagent.`);
  return webAllow ?? ((tools ? tools.includes(WEB) : network !== false) ? own : []);
}
