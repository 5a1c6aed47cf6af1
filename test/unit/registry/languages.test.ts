import fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { roleOf } from "../../../src/registry/indexing/file-roles.ts";
import { mask } from "../../../src/registry/parsing/masking/mask.ts";
import { mutatedText, runs } from "../../support/fuzzing.ts";
import { Sandbox } from "../../support/sandbox.mjs";
import { registryIn } from "./registry-in.ts";

const sandbox = new Sandbox({ git: false });
const registry = registryIn(sandbox);
afterAll(() => sandbox.close());

const FILES = [
  [
    "store.c",
    `#define LIMIT /* soft */ 3
    /* An entry. */
    typedef struct entry { int key; } entry_t;
    static int count, (*on_evict)(int); LIST_OF(, entry) all;
    STORE_API char *
    store_get(int new) {
    #ifdef FAST
      if (new) {
    #else
      if (!new) {
    #endif
        EACH(entry, all) { puts("}"); }
      }
    }
    #if 0
    it's broken {
    #elif defined(WIN)
    static void WINAPI nap(void) { }
    #else
    static void printflike(1, 2) nap(__unused int ms) { }
    #endif
    #ifdef OLD
    int put(int a)
    #else
    int put(long a)
    #endif
    { return 0; }
    TEST_IMPL(expires) { }`,
    `macro LIMIT 1-1, type entry_t 2-3, struct entry_t.entry 3-3, constant count 4-4, constant on_evict 4-4,
    constant all 4-4,
    function store_get 5-14, function nap 18-18, function nap 20-20, function put 23-27, function expires 28-28`,
  ],
  [
    "plain.h",
    `#ifndef PLAIN_H
    #define PLAIN_H
    #ifdef __cplusplus
    extern "C" {
    #endif
    struct store;
    API int store_put(struct store *this, int class) NONNULL(1);
    #ifdef __cplusplus
    }
    #endif
    #endif`,
    "function store_put 7-7",
  ],
  [
    "store.h",
    `namespace db {
    class EXPORT Store final : public Base {
      Q_OBJECT
     public:
      ~Store();
      int get(int key) const LOCKED(mutex_);
      int get(long key) { return 1; }
      bool operator == (const Store &) const;
      int size_ GUARDED_BY(mutex_);
    };
    }`,
    `class Store 2-10, method Store.~Store 5-5, method Store.get 6-6, method Store.get 7-7,
    method Store.operator== 8-8, property Store.size_ 9-9`,
  ],
  [
    "store.cpp",
    `DEFINE_FLAG(int, size, 3, "How many"); namespace db::detail {
    // Reads.
    template <class K>
    const int &Store<K>::get(K key) const { auto text = R"(})"; int local; }
    Store::Store() : size_{0}, name_("") {
      int local = 1;
    }
    }
    TEST_F(StoreTest, Expires) { }`,
    "method Store.get 2-4, method Store.Store 5-7, function StoreTest.Expires 9-9",
  ],
  [
    "Store.cs",
    `namespace A.B {
    class Store
    #if NET
      : IAsyncDisposable
    #endif
    {
      /// Counts.
      public int Size { get { var local = 1; return local; } }
      [Obsolete]
      int limit = 3;
      public int this[int key] => 1;
      public static Store operator +(Store a, Store b) { var local = a; return local; }
    } }`,
    `class Store 2-13, property Store.Size 7-8, property Store.limit 9-10, method Store.this 11-11,
    method Store.operator+ 12-12`,
  ],
  [
    "store.rb",
    `module Db::Cache
      LIMIT = 3
      class Store
        attr_reader :size, :name
        def self.open = new
        class << self
          def all; end
        end
        private def valid?
          true
        end
        scope :stale, -> { 1 }
      end
    end`,
    `module Db.Cache 1-14, constant Db.Cache.LIMIT 2-2, class Db.Cache.Store 3-13, property Db.Cache.Store.size 4-4,
    property Db.Cache.Store.name 4-4, method Db.Cache.Store.open 5-5, method Db.Cache.Store.all 7-7,
    method Db.Cache.Store.valid? 9-11, method Db.Cache.Store.stale 12-12`,
  ],
  [
    "Store.php",
    `<?php namespace App;
    trait Store {
      const LIMIT = 3;
      /** Counts. */
      private int $size = 0;
      #[Pure]
      public static function get() { return function () {}; }
    }`,
    "trait Store 2-8, property Store.LIMIT 3-3, property Store.size 4-5, method Store.get 6-7",
  ],
  [
    "Store.kt",
    `import a.B

    /** Keeps. */
    class Store(val all: B) : B by all {
      val size: Int
        get() = 1
      init { val local = 1 }
      companion object {
        fun open() = Store("")
      }
      fun \`is empty\`() { val local = 1 }
    }
    fun <T> List<T>.second(): T = this[1]
    fun interface Listener {
      fun changed()
    }`,
    `class Store 3-12, property Store.size 5-6, method Store.open 9-9, method Store.is empty 11-11,
    function List.second 13-13, interface Listener 14-16, method Listener.changed 15-15`,
  ],
  [
    "Store.swift",
    `/// Keeps.
    actor Store {
      init() { let local = 1 }
      var size: Int { let local = 1; return local }
      #if os(iOS)
      @MainActor
      func get(_ key: Int) {}
      #endif
    }
    extension Store: Sendable {
      nonisolated(nonsending) func \`is empty\`() {}
    }
    protocol Listener { func changed() }`,
    `class Store 1-9, method Store.init 3-3, property Store.size 4-4, method Store.get 6-7,
    method Store.is_empty 11-11, protocol Listener 13-13, method Listener.changed 13-13`,
  ],
  [
    "deploy.sh",
    "readonly PORT=80\nstep=1\nCI=1 make\n# Builds.\nbuild-all() {\n  MODE=1\n}\nfunction log::info { :; }\n",
    "constant PORT 1-1, function build-all 4-7, function log.info 8-8",
  ],
  ["bin/deploy", "#!/usr/bin/env bash\nmain() { :; }\n", "function main 2-2"],
  ["manage", "#!/usr/bin/python3.12\ndef main(): pass\n", "function main 2-2"],
  [
    "Cart.vue",
    `<template><p>é😀 function no() {}</p></template>
    <!-- <script>function old() {}</script> -->
    <script lang="ts">export interface Props { id: number }</script>
    <script setup generic="T extends Array<string>" lang="ts">
    const total = ref<number>(0)
    function add(item: T): void {}
    </script>`,
    "interface Props 3-3, constant total 5-5, function add 6-6",
  ],
  [
    "Cart.svelte",
    `<svelte:head><script>function track() {}</script></svelte:head>
    <script>
      export let items = [];
      const add = () => {};
    </script>
    {#each items as item}{item}{/each}`,
    "constant items 3-3, function add 4-4",
  ],
];

test.each(FILES)("%s is outlined, with either line end", async (path, content, expected) => {
  for (const text of [content, `\uFEFF${content.replaceAll("\n", "\r\n")}`]) {
    const found = (await registry.outline(path, text)).map(
      ({ kind, symbol, firstLine, lastLine }) => `${kind} ${symbol} ${firstLine}-${lastLine}`,
    );
    expect(found).toEqual(expected.split(/,\s+/));
  }
});

test.each([
  ["Makefile", "all() { :; }\n"],
  ["Store.h", "@interface Store : NSObject\n- (void)get;\n@end\n"],
])("%s, in no language that is known, has no outline", async (path, content) => {
  expect(await registry.outline(path, content)).toEqual([]);
});

describe.each([
  ["a.c", "int f(int a) { return 1; }", "int f(int a) { return 2; }", "int f(long a) { return 1; }"],
  ["a.c", "#define F(a) 1\n", "#define F(a) 2\n", "#define F(a, b) 1\n"],
  ["a.cpp", "A::A(int a) : b(1) {}", "A::A(int a) : b(2) {}", "A::A() : b(1) {}"],
  ["a.cs", "class A { int B { get { return 1; } } }", "class A { int B => 2; }", "class A { long B => 1; }"],
  ["a.rb", "def f(a)\nend", "def f(a)\n  1\nend", "def f(a, b)\nend"],
  [
    "a.rb",
    "class A\n attr_reader :b\nend",
    "class A\n attr_reader :a, :b\nend",
    "class A\n attr_writer :b\nend",
  ],
  ["a.kt", "fun f(a: Int) = 1", "fun f(a: Int) = 2", "fun f(a: Long) = 1"],
  ["a.swift", "var a: Int { 1 }", "var a: Int { 2 }", "var a: Bool { 1 }"],
])("the contract in %s of %j", (path, before, withNewBody, withNewSignature) => {
  const contractOf = async (content) => (await registry.outline(path, content)).at(-1).contract;

  test("follows the signature and not the body", async () => {
    expect(await contractOf(withNewBody)).toBe(await contractOf(before));
    expect(await contractOf(withNewSignature)).not.toBe(await contractOf(before));
  });
});

test("masking moves no line, and only blanks, however broken the source is", () => {
  const tokens = ["{", "}", "(", "/*", "\n#if A\n", "\n#else\n", "\n#endif\n", "API "];
  const sources = mutatedText(
    FILES.map(([, content]) => content),
    tokens,
  );
  fc.assert(
    fc.property(sources, fc.constantFrom("c", "c_sharp", "kotlin", "component"), (source, syntax) => {
      const masked = mask(source, syntax, syntax);
      const moved = masked
        .split("")
        .filter((unit, at) => unit !== source[at] && (unit !== " " || source[at] === "\n"));
      expect(moved).toEqual([]);
      if (syntax !== "component") expect(masked).toHaveLength(source.length);
    }),
    runs(200),
  );
});

test.each([
  ["source", "src/a.cxx lib/a.hh App/A.kt bin/deploy Rakefile"],
  [
    "test",
    "Tests/AppTests/A.swift App.Tests/A.cs app/src/androidTest/A.kt a_unittest.cc spec/a_spec.rb a.bats",
  ],
  ["other", "CMakeLists.txt Makefile"],
])("these are %s files: %s", (role, paths) => {
  expect(paths.split(" ").filter((path) => roleOf(path) !== role)).toEqual([]);
});
