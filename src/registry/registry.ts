// The registry's interface. open-registry.ts implements it.
import type { Claim, DeclaredConcept } from "../intents/claim.ts";
import type { Plan } from "../intents/plan.ts";
import type { Gist } from "../intents/verdicts/gist.ts";

export interface PlanContext {
  worktree: string;
  /** Where the command was started; a path that is not at the root may be relative to this. */
  cwd: string;
  /** Whether a guard sees the edits. A command with none claims the files that it names whole. */
  editsAreSeen: boolean;
  /** The user's globs, on top of manifests, lockfiles and changelogs. */
  sharedFiles: string[];
  concepts: DeclaredConcept[];
}

/** What a plan names, and what it is likely to be about. */
export interface PlanReading {
  claims: Claim[];
  gist: Gist;
}

export interface Definition {
  /** Dotted, as in claims: `Reply.send`. Overloads share one symbol and one contract. */
  symbol: string;
  kind: string;
  /** Its lines, from 1 and inclusive, with the doc comment and decorators. */
  firstLine: number;
  lastLine: number;
  /** A checksum of the signature, which ignores whitespace, comments and the body. */
  contract: string;
}

export interface Concept {
  /** Such as `auth.SessionStore`. */
  name: string;
  domain: string;
  /** "file", "declared", or the kind of its definition. */
  kind: string;
  files: string[];
  /** `path#Symbol`, members included. */
  symbols: string[];
  contract: string;
}

export interface IndexProgress {
  indexed: number;
  total: number;
}

/** Knows the repository's concepts, and which of them a plan is about. */
export interface Registry {
  /** Brings the worktree's index up to date. It sees every file written before the call. */
  refresh(worktree: string): Promise<void>;
  /** How far a refresh has got. Undefined unless one is running. */
  progress(worktree: string): IndexProgress | undefined;
  /** A plan's claims and gist. It sees every write before the call, and waits for a refresh only if that takes one. */
  read(plan: Plan, context: PlanContext): Promise<PlanReading>;
  /**
   * A file's definitions in order of position, outermost first. None for other languages, or binary or huge
   * content.
   */
  outline(path: string, content: string): Promise<Definition[]>;
  /** Every concept, built or declared. Refreshes first. */
  concepts(context: PlanContext): Promise<Concept[]>;
  close(): Promise<void>;
}
