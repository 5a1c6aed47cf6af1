import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { PAGES, proseOf } from "../../support/manual.ts";
import { PROJECT } from "../../support/sandbox.mjs";

test.each(PAGES)("every relative link in %s leads to a file, and to a heading of it", (page) => {
  const targets = proseOf(page)
    .replace(/`[^`\n]*`/g, "")
    .match(/(?<=\]\()(?!\w+:)[^)\s]+/g);
  const broken = (targets ?? []).filter((target) => {
    const [path, anchor] = decodeURI(target).split("#");
    const file = path ? join(dirname(page), path) : page;
    return !existsSync(join(PROJECT, file)) || (anchor !== undefined && !anchorsOf(file).includes(anchor));
  });
  expect(broken).toEqual([]);
});

test("no page has the markers of a conflict", () => {
  expect(PAGES.filter((page) => /^\s*<{7} /m.test(proseOf(page)))).toEqual([]);
});

/** As GitHub makes them. */
function anchorsOf(page) {
  const slugs = (proseOf(page).match(/(?<=^#+ ).*/gm) ?? []).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N}_ -]/gu, "")
      .replaceAll(" ", "-"),
  );
  return slugs.map((slug, index) => {
    const earlier = slugs.slice(0, index).filter((each) => each === slug).length;
    return earlier > 0 ? `${slug}-${earlier}` : slug;
  });
}
