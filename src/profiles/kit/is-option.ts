/** A lone `-` is an operand to every agent's parser. */
export function isOption(arg: string): boolean {
  return arg.length > 1 && arg.startsWith("-");
}
