// The project that the agents work on. Each task leaves a note of its own, and may do one thing more:
// - add its tag to the one line of a list, where any two tasks conflict;
// - add a migration with the next free number. Two that take the same number merge, and are wrong together.

export const LISTS = ["basket", "coupon", "invoice", "ledger"].map((name) => `lists/${name}.txt`);
export const GATE = "sh check.sh";

export const noteOf = (tag) => `notes/${tag}.txt`;
export const migrationOf = (tag) => `migrations/${tag}.txt`;

const CHECK = `
sleep "\${1:-0.2}"
! sort migrations/* | uniq -d | sed 's/^/two migrations have the number /' | grep . && ! grep '^[<=>]' lists/*
`;

// Usage: write.sh TAG [FILE]. It can be run again after a kill, and writes each file whole.
const WRITE = `
set -e
case $2 in
  lists/*) grep -qw "$1" "$2" || sed -i "s/$/ $1/" "$2" ;;
  migrations/*) [ -s "$2" ] || { last=$(sort -n migrations/* | tail -1); echo $((last + 1)) >"$2"; } ;;
esac
echo "$1" >"notes/$1.txt"
`;

// Usage: mend.sh TAG. It keeps both sides of a conflict and renumbers the migration, but never writes the work anew.
const MEND = `
for list in $(grep -l '^<' lists/*); do
  line=$(grep -v '^[<=>|]' "$list" | tr ' ' '\\n' | awk '!seen[$0]++' | xargs)
  echo "$line" >"$list"
done
own=migrations/$1.txt
if [ -s "$own" ] && [ "$(cat migrations/* | grep -cxf "$own")" -gt 1 ]; then
  last=$(sort -n migrations/* | tail -1)
  echo $((last + 1)) >"$own"
fi
`;

export const FILES = {
  ...Object.fromEntries(LISTS.map((list) => [list, "first\n"])),
  [migrationOf("first")]: "1\n",
  [noteOf("first")]: "first\n",
  "check.sh": CHECK,
  "write.sh": WRITE,
  "mend.sh": MEND,
  "tether.yaml": `verify: [${GATE}]\n`,
};
