// A project in many languages, and the ways in which agents name one function of each.

export const POLYGLOT = {
  "src/buffer.h": "int buffer_grow(struct buffer *b);\nvoid flush_all(void);\n",
  "src/buffer.c": "int buffer_grow(struct buffer *b) {\n  return 0;\n}\n\nvoid flush_all(void) {\n}\n",
  "db/table.h": "namespace db {\nclass Table {\n  void Seek(int key);\n  void Close();\n};\n}\n",
  "db/table.cc":
    "void db::Table::Seek(int key) {\n}\n\nvoid Table::Close() {\n}\n\nvoid Cursor::Seek() {\n}\n",
  "Billing/Ledger.cs": "namespace Billing;\nclass Ledger {\n  void Post() {}\n  void Audit() {}\n}\n",
  "lib/user.rb":
    "module Shop\n  class User\n    def valid?; end\n    def save; end\n    def save!; end\n    def self.lookup; end\n  end\nend\n",
  "app/Invoice.php":
    "<?php\nnamespace App\\Models;\nclass Invoice {\n  function total() {}\n  function send() {}\n}\n",
  "app/Player.kt":
    "class Player {\n  fun pause() {}\n  companion object {\n    fun create() = Player()\n  }\n}\n",
  "Sources/Feed.swift":
    "struct Feed {\n  func clear() {}\n}\nextension Feed {\n  func reload(from: Int) {}\n}\n",
  "bin/release": "#!/bin/sh\nbuild-all() {\n  make\n}\nlog::warn() {\n  echo\n}\n",
  "ui/Cart.vue": '<script setup lang="ts">\nfunction addItem() {}\nfunction dropItem() {}\n</script>\n',
  "ui/Menu.svelte": "<script>\n  function openMenu() {}\n  function shutMenu() {}\n</script>\n",
};

/** For each symbol: another of its file, its names in a list or in prose, and those that only a list would have. */
export const SPELLINGS = [
  {
    symbol: "src/buffer.c#buffer_grow",
    neighbour: "src/buffer.c#flush_all",
    anywhere: ["buffer_grow", "buffer_grow()", "src/buffer.c:buffer_grow"],
    inLists: ["int buffer_grow(struct buffer *b)", "src/buffer.c#static int *buffer_grow(int a, int b)"],
  },
  {
    symbol: "db/table.cc#Table::Seek",
    neighbour: "db/table.cc#Cursor::Seek",
    anywhere: ["Table::Seek", "db::Table::Seek()", "`Table::Seek(int)`", "db/table.cc#db::Table::Seek"],
    inLists: ["void Table<K>::Seek(int key)"],
  },
  {
    symbol: "Billing/Ledger.cs#Ledger.Post",
    neighbour: "Ledger.Audit",
    anywhere: ["Ledger.Post", "Billing.Ledger.Post()", "Post()"],
  },
  {
    symbol: "lib/user.rb#User#valid?",
    neighbour: "User#save",
    anywhere: ["valid?", "`valid?`", "User#valid?", "Shop::User#valid?", "lib/user.rb#valid?", "`#valid?`"],
  },
  { symbol: "lib/user.rb#save!", neighbour: "lib/user.rb#save", anywhere: ["User#save!"] },
  {
    symbol: "lib/user.rb#User.lookup",
    neighbour: "User#save",
    anywhere: ["User.lookup", "Shop::User.lookup", "`self.lookup`"],
    inLists: ["lib/user.rb#def self.lookup"],
  },
  {
    symbol: "app/Invoice.php#Invoice::total",
    neighbour: "Invoice::send",
    anywhere: ["Invoice::total", "Invoice->total", "`$invoice->total()`", "\\App\\Models\\Invoice::total()"],
    inLists: ["app/Invoice.php#App\\Models\\Invoice::total"],
  },
  {
    symbol: "app/Player.kt#Player.create",
    neighbour: "Player.pause",
    anywhere: ["Player.create", "Player.Companion.create", "Player::create", "Player#create"],
    inLists: ["app/Player.kt#fun create()"],
  },
  {
    symbol: "Sources/Feed.swift#Feed.reload",
    neighbour: "Feed.clear()",
    anywhere: ["Feed.reload(from:)", "`reload(from:)`"],
  },
  {
    symbol: "bin/release#build-all",
    neighbour: "log::warn",
    anywhere: ["build-all", "`build-all`", "build-all()"],
  },
  { symbol: "bin/release#log::warn", neighbour: "build-all", anywhere: ["log::warn"] },
  { symbol: "ui/Cart.vue#addItem", neighbour: "dropItem", anywhere: ["addItem", "addItem()"] },
  {
    symbol: "ui/Menu.svelte#openMenu",
    neighbour: "shutMenu",
    anywhere: ["openMenu", "ui/Menu.svelte:openMenu"],
  },
];
