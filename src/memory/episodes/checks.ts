// Tells a command that judges the work (a test, a build or a linter) from any other.
import { oneLine } from "../../core/text.ts";

const LOOKED_AT = 2000;
const CHORE = String.raw`(?:test|tests|build|lint|check|typecheck|compile|verify|vet|clippy)(?:[:_-]\S*)?`;
const PREAMBLE = String.raw`(?:(?:\w+=\S*|env|time|timeout \d\S*|npx|bunx|(?:pnpm|bundle) exec|(?:uv|poetry) run|python3? -m) )*`;
const CHECK = new RegExp(
  `^${PREAMBLE}(?:\\S*/)?(?:` +
    `(?:npm|pnpm|yarn|bun|deno|cargo|go|dotnet|swift|mix|mvn|gradlew?|just|rake|composer|make|biome|ruff)(?: run)?(?: -\\S+)* ${CHORE}|` +
    "make$|node --test|pytest|unittest|tox|mypy|vitest|jest|mocha|tsc|eslint|rspec|rubocop|phpunit|ctest" +
    ")(?: |$)",
);

/**
 * The kind of check that a script runs, if any. A `masked` one exits with the status of something after it, as `npm
 * test | tail` does.
 */
export function checkIn(script: string): "plain" | "masked" | undefined {
  const parts = script
    .slice(0, LOOKED_AT)
    .trim()
    .replace(/\d?>&\d/g, "")
    .split(/(&&|\|\||[;|&\n])/);
  const index = parts.findLastIndex((part) => CHECK.test(oneLine(part)));
  if (index === -1 || script.includes("<<")) return undefined;
  return index === parts.length - 1 && script.length <= LOOKED_AT ? "plain" : "masked";
}
