// Suggestions for a misspelt name.
/** The name that `written` is one slip of the finger from, whatever its case, dashes and underscores. */
export function nearMiss(written: string, names: readonly string[]): string | undefined {
  return names.find((name) => isOneSlipApart(bare(written), bare(name)));
}

/** What follows "unknown key x" in a message: the likely name, and all of them. */
export function choices(written: string, names: readonly string[], plural: string): string {
  const meant = nearMiss(written, names);
  return `${meant ? ` (did you mean "${meant}"?)` : ""}; the ${plural} are ${names.join(", ")}`;
}

function bare(name: string): string {
  return name.toLowerCase().replace(/[\s_-]/g, "");
}

/** Whether two names are equal, or a letter is added, dropped, changed, or swapped with the next. */
function isOneSlipApart(one: string, other: string): boolean {
  let shared = 0;
  while (shared < one.length && one[shared] === other[shared]) shared++;
  const [a, b] = [one.slice(shared), other.slice(shared)];
  const swapped = `${a.charAt(1)}${a.charAt(0)}${a.slice(2)}`;
  return a.slice(1) === b || a === b.slice(1) || a.slice(1) === b.slice(1) || swapped === b;
}
