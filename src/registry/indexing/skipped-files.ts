// Files that nobody writes by hand, and so hold no concepts.

export const MAX_FILE_BYTES = 1024 * 1024;

const SKIPPED_PATH =
  /(?:^|\/)(?:node_modules\/|go\.sum$|npm-shrinkwrap\.json$)|[-.]lock\.(?:json|yaml)$|\.(?:lock[b]?|lockfile|min\.(?:js|css)|map|snap|svg|pb\.go)$|_pb2\.py$/;
const GENERATED_HEADER =
  /^\s*(?:\/[/*]|[#*]|<!--|--).*(?:@generated\b|\bgenerated\b.*\bdo not (?:edit|modify)|\bdo not (?:edit|modify)\b.*generated|\b(?:file|code) (?:is|was|has been) (?:auto(?:matically)?[- ]?)generated|\bauto-?generated (?:by|file|code))/im;
const HEADER_LENGTH = 600;
const MINIFIED_LINE_LENGTH = 1000;

export function isSkippedPath(path: string): boolean {
  return SKIPPED_PATH.test(path);
}

export function isBinaryOrHuge(content: string): boolean {
  return content.length > MAX_FILE_BYTES || content.includes("\0");
}

export function isGenerated(content: string): boolean {
  if (GENERATED_HEADER.test(content.slice(0, HEADER_LENGTH))) return true;
  const fewestLines = Math.floor(content.length / MINIFIED_LINE_LENGTH);
  return content.split("\n", fewestLines).length < fewestLines;
}
