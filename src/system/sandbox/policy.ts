import { TetherError } from "../../core/errors.ts";

/** From the narrowest to the widest. */
export const SANDBOX_MODES = ["read-only", "workspace-write", "full-access"] as const;
export type SandboxMode = (typeof SANDBOX_MODES)[number];

export interface SandboxPolicyOptions {
  /** Whether commands may use the network. They may unless this is false. */
  network?: boolean;
}

/** What a session's commands, edits and gates may touch. */
export class SandboxPolicy {
  readonly mode: SandboxMode;
  readonly network: boolean;

  constructor(mode: SandboxMode = "workspace-write", options: SandboxPolicyOptions = {}) {
    if (!SANDBOX_MODES.includes(mode)) {
      const got = typeof mode === "string" ? JSON.stringify(mode) : `a value of type ${typeof mode}`;
      throw new TetherError(`invalid sandbox mode: expected ${SANDBOX_MODES.join(", ")}, but got ${got}.`);
    }
    if (!areOptions(options)) {
      throw new TetherError("invalid sandbox options: expected { network: true } or { network: false }.");
    }
    this.mode = mode;
    this.network = options.network ?? true;
    Object.freeze(this);
  }

  static readOnly(options?: SandboxPolicyOptions): SandboxPolicy {
    return new SandboxPolicy("read-only", options);
  }

  static workspaceWrite(options?: SandboxPolicyOptions): SandboxPolicy {
    return new SandboxPolicy("workspace-write", options);
  }

  static fullAccess(options?: SandboxPolicyOptions): SandboxPolicy {
    return new SandboxPolicy("full-access", options);
  }

  /** Whether `other` is no wider than this, in mode and in network. */
  allows(other: SandboxPolicy): boolean {
    if (!(other instanceof SandboxPolicy)) {
      throw new TetherError("invalid sandbox: expected a SandboxPolicy, such as SandboxPolicy.readOnly().");
    }
    const isNoWider = SANDBOX_MODES.indexOf(other.mode) <= SANDBOX_MODES.indexOf(this.mode);
    return isNoWider && (this.network || !other.network);
  }
}

/** Whether these are valid options. A misspelt key would leave the network on, so it is invalid. */
function areOptions(options: unknown): boolean {
  if (typeof options !== "object" || options === null || Array.isArray(options)) return false;
  return Object.entries(options).every(
    ([key, value]) => key === "network" && (value === undefined || typeof value === "boolean"),
  );
}
