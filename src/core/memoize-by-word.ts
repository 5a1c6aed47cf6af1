const LONGEST_CACHED_WORD = 80;

/** Caches a pure function of one word. The cache is emptied when it has `most` answers. */
export function memoizeByWord<T>(most: number, compute: (word: string) => T): (word: string) => T {
  const answers = new Map<string, T>();
  return (word) => {
    if (word.length > LONGEST_CACHED_WORD) return compute(word);
    let answer = answers.get(word);
    if (answer === undefined) {
      if (answers.size >= most) answers.clear();
      // V8 keeps a substring as a view, which would keep its whole text in memory.
      const copy = Buffer.from(word, "utf16le").toString("utf16le");
      answer = compute(copy);
      answers.set(copy, answer);
    }
    return answer;
  };
}
