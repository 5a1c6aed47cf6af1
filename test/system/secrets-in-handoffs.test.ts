import { expect, test } from "vitest";
import { fillIn } from "../support/secrets.ts";
import { openShop, SHOP } from "../support/shop.ts";

const keyLines = Array.from({ length: 12 }, (_, seed) => fillIn("‹b64›", seed).text);
const marker = (word) => `-----${word} PRIVATE KEY-----`;
const DEPLOY = `env:\n  - name: DB_PASSWORD\n    value: before22\n`;

test.each([
  [
    "leaves out the files that the sandbox hides",
    "echo A=marked > .env; mkdir .env.d; echo marked > .env.d/a; echo marked > local.txt; ln -s ../local.txt src/.env.local; echo A=shown > .env.example",
    [".env", ".env.d/a", "local.txt", ".env.example"],
    "+A=shown",
    ["marked"],
  ],
  [
    "is redacted, even where the hunk alone does not show a secret",
    `sed -i s/before22/after22/ deploy.yml; sed -i 7d server.pem; echo 'connect({ password: "hunter22" });' >> src/money.js`,
    ["deploy.yml", "server.pem", "src/money.js"],
    '+connect({ password: "[REDACTED]" });',
    ["before22", "after22", "hunter22", ...keyLines.map((line) => line.slice(0, 20))],
  ],
])("a handoff's diff %s", async (_, command, changes, shown, secrets) => {
  const pem = [marker("BEGIN"), ...keyLines, marker("END"), ""].join("\n");
  const { start } = await openShop({ files: { ...SHOP, "deploy.yml": DEPLOY, "server.pem": pem } });
  const a = await start("A", { plan: { changes } });
  await a.shell(command);
  await a.finish();

  const b = await start("B", { plan: { changes } });
  const { told } = await b.write(changes[0], "mine\n");
  expect(told).toContain(shown);
  expect(secrets.filter((secret) => told.includes(secret))).toEqual([]);
});
