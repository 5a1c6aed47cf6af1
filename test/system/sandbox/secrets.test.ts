import { join } from "node:path";
import { expect, test } from "vitest";
import { confined, scratch } from "../../support/confined.ts";

const secretOf = (name) => `${name}-Zx81Kq47Lm`;

test("commands can use the user's secrets, and their output shows none", async () => {
  const box = scratch({
    files: { ".env": `API_SECRET=${secretOf("committed")}\nDB_PASSWORD=development\n` },
  });
  box.write(join(box.home, ".npmrc"), `//localhost/:_authToken=${secretOf("npm")}\nfund=false\n`);
  box.write(join(box.home, ".netrc"), `machine localhost login me password ${secretOf("netrc")}\n`);
  const env = {
    ...box.env,
    DEPLOY_TOKEN: secretOf("exported"),
    DATABASE_URL: `postgres://me:${secretOf("url")}@localhost/shop`,
  };
  const { sh, resolve } = await confined(box, "workspace-write", { env });
  const { output } = await sh("env; cat ~/.npmrc ~/.netrc; git show HEAD:.env; echo in development");
  expect(output).not.toContain("Zx81");
  for (const shown of ["DEPLOY_TOKEN=[REDACTED]", "me:[REDACTED]@localhost", "fund=false", "in development"])
    expect(output).toContain(shown);
  const uses = `test $DEPLOY_TOKEN = ${env.DEPLOY_TOKEN} && grep -q ${secretOf("npm")} ~/.npmrc`;
  expect((await sh(uses)).exitCode).toBe(0);
  expect(() => resolve("~/.npmrc", "read")).toThrow("it holds credentials");

  const open = await confined(box, "full-access", { env });
  expect((await open.sh("echo $DEPLOY_TOKEN")).output).toBe(`${env.DEPLOY_TOKEN}\n`);
});

test("the .env files of the clone's other checkouts are hidden too", async () => {
  const box = scratch({ files: { "apps/web/index.js": "shown\n" } });
  const [own, other] = [box.addWorktree("own"), box.addWorktree("other")];
  const files = [box.path("apps/web/.env"), join(other, ".env"), join(other, "apps/web/.env.local")];
  for (const file of files) box.write(file, "PLAIN=hidden\n");
  const { sh, resolve } = await confined(box, "workspace-write", { cwd: own });
  const { output } = await sh(`cat ${files.join(" ")} ${other}/apps/web/index.js`);
  expect(output).toContain("shown");
  expect(output).not.toContain("PLAIN");
  for (const file of files) expect(() => resolve(file, "read")).toThrow("is hidden");
});
