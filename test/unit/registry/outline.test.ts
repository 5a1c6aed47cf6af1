import { afterAll, describe, expect, test } from "vitest";
import { Sandbox } from "../../support/sandbox.mjs";
import { registryIn } from "./registry-in.ts";

const sandbox = new Sandbox({ git: false });
const registry = registryIn(sandbox);
afterAll(() => sandbox.close());

test.each([
  [
    "commonjs.js",
    `const fs = require("fs")
    const LIMIT = 3

    /** A reply. */
    function Reply () { const local = 1 }
    Reply.prototype.send = function send () {
      const flush = () => {}
    }
    Object.defineProperties(Reply.prototype, {
      sent: { enumerable: true, get () {} }
    })
    Object.defineProperty(Reply.prototype, "raw", { value: 1 })
    module.exports = { Reply, meta: { type: 1 }, create (context) { function report () {} } }
    exports.parse = async () => {}`,
    `constant LIMIT 2-2, function Reply 4-5, method Reply.send 6-8, function Reply.send.flush 7-7,
    property Reply.sent 10-10, method Reply.sent.get 10-10, property Reply.raw 12-12, property meta 13-13,
    method create 13-13, function create.report 13-13, function parse 14-14`,
  ],
  [
    "store.ts",
    `// Keeps sessions.
    @Injectable()
    export class Store {
      size = 0; // not about get
      @Cached()
      get(id: string): void {}
      #drop = () => {};
    }
    export function open(a: string): void;
    export function open(a: unknown) {}
    export interface Options { ttl: number }
    type Id = string;
    export const routes = { list() {} } satisfies Routes;`,
    `class Store 1-8, property Store.size 4-4, method Store.get 5-6, method Store.#drop 7-7, function open 9-9,
    function open 10-10, interface Options 11-11, type Id 12-12, constant routes 13-13, method routes.list 13-13`,
  ],
  [
    "lib/log-file.js",
    "// Logs.\nmodule.exports = exports = function () {\n  function flush () {}\n}",
    "function logFile 2-4, function logFile.flush 3-3",
  ],
  ["cast/index.js", "// Casts.\nmodule.exports = async (a) => a", "function cast 1-2"],
  ["named.js", "module.exports = function other () {}", "function other 1-1"],
  [
    "Queue.js",
    "module.exports = class extends Set {\n  add () {}\n}",
    "class Queue 1-3, method Queue.add 2-2",
  ],
  [
    "Cart.ts",
    "/** A cart. */\nexport default class {\n  total() {}\n}",
    "class Cart 1-4, method Cart.total 3-3",
  ],
  ["[id].tsx", "export default async function () {}", "function id 1-1"],
  ["404.jsx", "export default (() => <p />);", "function _404 1-1"],
  ["legacy.ts", "export = function () {};", "function legacy 1-1"],
  ["view.tsx", "export const View = () => <p>{a}</p>;", "function View 1-1"],
  [
    "store.py",
    "TTL = 3\n\n@dataclass\nclass Store:\n  # Reads.\n  @cached\n  def get(self):\n    x = 1\n    def load(): pass\n",
    "constant TTL 1-1, class Store 3-9, method Store.get 5-9, function Store.get.load 9-9",
  ],
  [
    "store.go",
    "package a\n// Store keeps.\ntype Store[K any] struct{}\nconst (\n A = 1\n B = 2\n)\nfunc (s *Store[K]) Get() { var x = 1 }\nfunc Open() {}\n",
    "type Store 2-3, constant A 5-5, constant B 6-6, method Store.Get 8-8, function Open 9-9",
  ],
  [
    "store.rs",
    "/// Keeps.\n#[derive(Debug)]\npub struct Store<T>(T);\nimpl<T> Drop for Store<T> {\n  fn drop(&mut self) {}\n}\nmod tests { fn works() {} }\n",
    "struct Store 1-3, method Store.drop 5-5, module tests 7-7, function tests.works 7-7",
  ],
  [
    "Store.java",
    "class Store {\n  int size;\n  /** Reads. */\n  @Override\n  void get() { int x = 1; }\n  enum Mode { A }\n}\n",
    "class Store 1-7, property Store.size 2-2, method Store.get 3-5, enum Store.Mode 6-6",
  ],
  ["Store.cs", "namespace A;\nclass Store {\n  void Get() {}\n}\n", "class Store 2-4, method Store.Get 3-3"],
  ["store.rb", "class Store\n  def get\n    1\n  end\nend\n", "class Store 1-5, method Store.get 2-4"],
  ["store.php", "<?php\nclass Store {\n  function get() {}\n}\n", "class Store 2-4, method Store.get 3-3"],
  ["crlf.js", "\uFEFF// é😀\r\nfunction é() {\r\n}\r\n", "function é 1-3"],
  ["broken.js", "function whole() {}\nfunction (((", "function whole 1-1"],
])("%s is outlined", async (path, content, expected) => {
  const outline = await registry.outline(path, content);
  const found = outline.map(
    ({ kind, symbol, firstLine, lastLine }) => `${kind} ${symbol} ${firstLine}-${lastLine}`,
  );
  expect(found).toEqual(expected.split(/,\s+/));
});

test.each([
  ["another language", "notes.md", "function f() {}"],
  ["binary content", "a.js", "function f() {}\0"],
  ["huge content", "a.js", "function f() {}\n".repeat(100_000)],
])("%s has no outline", async (_, path, content) => {
  expect(await registry.outline(path, content)).toEqual([]);
});

describe("a contract", () => {
  const contractOf = async (path, content) => (await registry.outline(path, content))[0].contract;

  test.each([
    ["a.js", "function f(a, b) { return 1 }", "function f (\n  a, // first\n  b,\n) {\n  return 2\n}"],
    ["a.js", "const f = (a = 'x') => 1", 'const f = (a = "x") => 2;'],
    ["a.ts", "interface A { b: string }", "interface A {\n  /** Why. */\n  b: string;\n}"],
    ["a.py", "def f(a):\n  pass", "def f( a ):  # why\n  # how\n  return 1"],
  ])("in %s ignores layout, comments and the body: %s", async (path, before, after) => {
    expect(await contractOf(path, after)).toBe(await contractOf(path, before));
  });

  test.each([
    ["a.js", "function f(a) {}", "function f(a, b) {}"],
    ["a.js", "A.prototype.f = function (a) {}", "A.prototype.f = async function (a) {}"],
    ["a.ts", "function f(a: 1): void;\nfunction f(a) {}", "function f(a: 1): void;\nfunction f(a, b) {}"],
    ["a.go", "package a\ntype A struct { b int }", "package a\ntype A struct { b string }"],
    ["a.rs", "fn f() -> u8 { 1 }", "fn f() -> u16 { 1 }"],
  ])("in %s follows the signature: %s", async (path, before, after) => {
    expect(await contractOf(path, after)).not.toBe(await contractOf(path, before));
  });
});
