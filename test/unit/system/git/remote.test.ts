import fc from "fast-check";
import { expect, test } from "vitest";
import { printable } from "../../../../src/core/text.ts";
import { normaliseRemote } from "../../../../src/system/git/remote.ts";

const SPELLINGS = {
  "github.com/acme/shop": [
    "git@github.com:acme/shop.git",
    "github.com:acme/shop",
    "git@github.com:/acme/shop.git/",
    "ssh://git@github.com/acme/shop.git",
    "git+ssh://git@github.com:22/acme/shop",
    "ssh://git@ssh.github.com:443/acme/shop.git",
    "git@github.com-work:acme/shop.git",
    "git://github.com/acme/shop.git",
    "HTTPS://www.GitHub.com.:443/Acme/Shop.GIT//",
    "https://x-access-token:hunter2@github.com/acme/shop",
    "https://me@example.com:p@ss@github.com/acme/shop",
    " https://github.com/acme/shop.git?access_token=hunter2#main\r\n",
  ],
  "gitlab.com/acme/web/shop": [
    "ssh://git@altssh.gitlab.com:443/acme/web/shop.git",
    "https://gitlab-ci-token:hunter2@gitlab.com/acme/web/shop.git",
  ],
  "bitbucket.org/acme/shop": ["ssh://git@altssh.bitbucket.org:443/acme/shop.git"],
  "git.example/acme/shop": [
    "ssh://git@git.example:7999/acme/shop.git",
    "https://git.example:8443/scm/ACME/shop.git",
    "https://me@git.example/bitbucket/scm/acme/shop.git",
  ],
  "git.example/scm/shop": ["git@git.example:scm/shop.git", "https://git.example/scm/shop"],
  "git.example/shop": ["me@git.example:shop.git", "me@git.example:~/shop/.git", "ssh://git.example/~/shop"],
  "dev.azure.com/acme/web site/shop": [
    "git@ssh.dev.azure.com:v3/acme/Web%20Site/shop",
    "acme@vs-ssh.visualstudio.com:v3/acme/Web%20Site/shop",
    "https://acme@dev.azure.com/acme/Web%20Site/_git/shop",
    "https://dev.azure.com/acme/Web Site/_git/_optimized/shop",
    "https://acme.visualstudio.com/DefaultCollection/Web%20Site/_git/shop",
  ],
  "dev.azure.com/acme/shop/shop": [
    "https://dev.azure.com/acme/_git/shop",
    "https://acme.visualstudio.com/_git/shop",
    "git@ssh.dev.azure.com:v3/acme/shop/shop",
  ],
  "[2001:db8::1]/shop": ["ssh://git@[2001:DB8:0::1]:2222/shop.git", "git@[2001:db8::1]:shop.git"],
  "/srv/My Shop": [
    "/srv/My Shop.git",
    "/srv//My Shop/.git/",
    "file:///srv/My%20Shop",
    "file://localhost/srv/My Shop",
  ],
};

test.each(Object.entries(SPELLINGS).flatMap(([id, remotes]) => remotes.map((remote) => [remote, id])))(
  "%j is %s",
  (remote, id) => expect(normaliseRemote(remote)).toBe(id),
);

test.each([
  "",
  "https://github.com/",
  "https://me:hun/ter2@github.com/acme/shop",
  "me:hunter2@github.com:acme/shop",
  "ext::ssh -p hunter2 git.example shop",
  "https://git.example/%1b[2J",
  `https://git.example/${"a".repeat(300)}`,
])("%j has no id", (remote) => expect(normaliseRemote(remote)).toBeUndefined());

test("a remote with credentials has the id of one without, or none", () => {
  const secret = fc.string({ unit: fc.constantFrom(..."zq19:/@?#;%[]. \\"), maxLength: 8 });
  const forms = fc.constantFrom(
    (user, password) => `https://${user}:${password}@git.example/acme/shop.git`,
    (user) => `https://${user}@git.example:8443/acme/shop`,
    (user, password) => `ssh://${user}:${password}@git.example/acme/shop`,
    (user, password) => `z${user}:${password}@git.example:acme/shop`,
    (_user, password) => `https://git.example/acme/shop?token=${password}`,
  );
  fc.assert(
    fc.property(forms, secret, secret, (form, user, password) => {
      expect(["git.example/acme/shop", undefined]).toContain(normaliseRemote(form(user, password)));
    }),
    { seed: 1, numRuns: 5000 },
  );
});

test("any id is printable and short", () => {
  const start = fc.constantFrom("https://git.example/", "git@git.example:", "/", "file:///", "");
  fc.assert(
    fc.property(start, fc.string({ unit: "binary", maxLength: 400, size: "max" }), (prefix, rest) => {
      const id = normaliseRemote(prefix + rest) ?? "";
      expect(printable(id).slice(0, 300)).toBe(id);
    }),
    { seed: 1, numRuns: 500 },
  );
});
