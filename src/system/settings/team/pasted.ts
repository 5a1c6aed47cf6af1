const WRAPPING = /[\s"'`<>‘’“”\u200b]/;

/** The text without the spaces, line ends and quotes that come along from a chat, a file or a CI setting. */
export function trimPasted(text: string): string {
  const characters = [...text];
  const isKept = (character: string): boolean => !WRAPPING.test(character);
  return characters.slice(characters.findIndex(isKept), characters.findLastIndex(isKept) + 1).join("");
}
