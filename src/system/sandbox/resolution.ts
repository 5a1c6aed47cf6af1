// Resolves the paths that a model gives to tools, as the kernel would inside the sandbox.
import { readlinkSync } from "node:fs";
import { dirname, join } from "node:path";

const MOST_LINKS = 40;

/** The path made absolute, but not normalised: where `..` leads depends on the links before it. */
export function absolutePath(path: string, cwd: string, home: string): string {
  if (path === "" || path.includes("\0")) throw new Error(`${JSON.stringify(path)} is not a path.`);
  if (path === "~" || path.startsWith("~/")) return home + path.slice(1);
  return path.startsWith("/") ? path : `${cwd}/${path}`;
}

/**
 * Where an absolute path leads, step by step as the kernel goes, whether or not its end exists.
 * `locate` says where each step is really kept.
 */
export function followLinks(path: string, locate: (step: string) => string = (step) => step): string {
  const ahead = path.split("/");
  let reached = "/";
  let links = 0;
  for (let name = ahead.shift(); name !== undefined; name = ahead.shift()) {
    const step = join(reached, name);
    const target = linkTarget(locate(step));
    if (target !== undefined && ++links > MOST_LINKS) throw new Error(`${path} is a loop of symbolic links.`);
    if (target === undefined) reached = step;
    else {
      reached = target.startsWith("/") ? "/" : dirname(step);
      ahead.unshift(...target.split("/"));
    }
  }
  return reached;
}

function linkTarget(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}
