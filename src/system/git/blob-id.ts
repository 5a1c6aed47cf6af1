import { createHash } from "node:crypto";

/** The id that git gives this content. `like` is another id of the repository, which tells its hash. */
export function blobId(content: Buffer, like: string | undefined): string {
  const hash = createHash(like?.length === 64 ? "sha256" : "sha1");
  return hash.update(`blob ${content.length}\0`).update(content).digest("hex");
}
