import { expect, test } from "vitest";
import { conceptName } from "../../../src/registry/concept-names.ts";

test.each([
  ["src/auth/store.ts", "SessionStore.get", "auth.SessionStore"],
  ["src/auth/schema.sql", undefined, "auth.schema.sql"],
  ["packages/web/src/cart/total.ts", "total", "web.cart.total"],
  ["src/main/java/com/acme/billing/Invoice.java", "Invoice", "billing.Invoice"],
  ["lib/reply.js", "Reply", "reply.Reply"],
  ["src/index.ts", "main", "root.main"],
  ["README.md", undefined, "root.README.md"],
])("%s#%s belongs to %s", (path, symbol, name) => {
  expect(conceptName(path, symbol)).toBe(name);
});
