/** What is known, without running anything, about the arguments that one shell word expands to. */
export interface Argument {
  /** The exact value, if the word holds no expansion. */
  readonly literal: string | undefined;
  /** Text that every resulting argument starts with. */
  readonly prefix: string;
  /** False if the word may become several arguments, or none. */
  readonly isSingle: boolean;
}

export type ArgumentRule = (args: readonly Argument[]) => boolean;

export function mayBeOption({ literal, prefix }: Argument): boolean {
  if (literal !== undefined) return literal.startsWith("-") && literal !== "-";
  return prefix === "" || prefix.startsWith("-");
}

export function isOneOf(argument: Argument | undefined, values: readonly string[]): boolean {
  return argument?.literal !== undefined && values.includes(argument.literal);
}
