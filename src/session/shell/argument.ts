/** What is known, without running anything, about the arguments that one shell word expands to. */
export interface Argument {
  /** The exact value, if the word holds no expansion. */
  readonly literal: string | undefined;
  /** Text that every resulting argument starts with. */
  readonly prefix: string;
  /** False if the word may become several arguments, or none. */
  readonly isSingle: boolean;
  /** What decides the first character, where there is no prefix. */
  readonly start?: Start;
  /** The word as it was written, for messages. */
  readonly text?: string;
}

export type Start =
  | { readonly kind: "no dash" }
  /** A name in the current folder, which ends in `suffix`. */
  | { readonly kind: "glob"; readonly suffix: string }
  | { readonly kind: "variable"; readonly name: string };

export type ArgumentRule = (args: readonly Argument[]) => boolean;

export const ANY_ARGUMENTS: Argument = { literal: undefined, prefix: "", isSingle: false };

export function mayBeOption(argument: Argument): boolean {
  return argument.literal !== "-" && mayStartWithDash(argument);
}

export function mayStartWithDash({ literal, prefix, start }: Argument): boolean {
  return prefix === "" ? literal === undefined && start?.kind !== "no dash" : prefix.startsWith("-");
}

export function withoutDash(argument: Argument): Argument {
  return { ...argument, start: { kind: "no dash" } };
}

export function isOneOf(argument: Argument | undefined, values: readonly string[]): boolean {
  return argument?.literal !== undefined && values.includes(argument.literal);
}

/** The program that a command's first word names, if it is a literal. */
export function programName(word: Argument | undefined): string {
  return word?.literal?.replace(/^(?:\/usr)?\/bin\//, "") ?? "";
}
