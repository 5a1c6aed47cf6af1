// Commands that a coding model runs while it answers a question about a repository, one on each line.

const lines = (text: string): string[] => text.trim().split("\n");

/** These also run for real, in a scratch repository. */
export const LOCAL_READS = lines(String.raw`
ls -R src | head -50
cat data.json | jq -r '.name'
grep -rn --include='*.js' one . | head -20
grep -rl one src | wc -l
du -sh * | sort -h
head -n 20 src/*.js
git log --oneline --graph -20
git shortlog -sn HEAD
git show --stat HEAD
git log -S one --oneline
git ls-files | xargs wc -l | sort -n | tail
git ls-files -z | xargs -0 wc -l
git ls-files | xargs -I{} grep -Hn one {}
git ls-files | xargs -n1 dirname | sort -u
git ls-files | xargs -I % sed -n 1p ./%
git ls-files | xargs sed -n 1p --
git ls-files | xargs -r awk 'END { print NR }'
git diff --name-only | xargs
find . -name '*.js' -print0 | xargs -0 -P4 grep -l one
find src -type f | xargs -I{} sh -c 'echo "$1"; head -1 "$1"' _ {}
grep -rl one src | xargs ls -la
find . -name '*.js' -exec wc -l {} +
find . -name '*.js' -exec grep -Hn one {} \;
find src -type f -exec sed -n 1,5p {} ';'
find src -type f -exec rg one {} +
find src -type f -exec file {} \; -print
find src -type d -exec sh -c 'ls "$1" | wc -l' _ {} \;
find src -type f -exec sh -c 'cat "$@"' sh {} +
find src -type f -exec git log -1 --format=%ad {} \;
find "$PWD" -name '*.js'
find "$(git rev-parse --show-toplevel)/src" -type f
find * -maxdepth 0 -type d
awk '{print $1}' a.txt
awk -F: '$3 > 5 {print $1}' a.txt
awk 'NR>=10 && NR<=20' a.txt
awk '/one|two/ {print FILENAME ":" FNR ": " $0}' src/*.js
awk '/^one/,/^}/' a.txt
awk '{s+=$1} END {print s/NR}' a.txt
awk '{n[$1]++} END {for (k in n) print n[k], k}' a.txt
awk 'length > 100 {c++} END {print c+0}' a.txt
awk -v n=2 'NR == n || NF > 3' a.txt
awk -F/ '{printf "%-10s | %s -> %d\n", $1, $NF, NR}' a.txt
awk '{ if (length($0) > max) max = length($0) } END { print max }' *.txt
awk '{ gsub(/[[:space:]]+/, ""); print ($1 > 2 ? "a" : "b") }' a.txt
awk '{ print ($1 + $2) / 2 }' a.txt
awk '/[^\/]+$/' a.txt
awk '!seen[$0]++' a.txt
awk '/system/' a.txt
rg one *.txt
rg -n one **/*.js
rg one {src,a.txt}
rg -n -- "$x" src
cd src && rg one *.js
cd src && cd deep && sed -n 1p *.js
sed -n 1,5p *.txt
sed 1q a.txt -n
sort a.txt -n
sort a.txt -k2 -r
sort *.txt | uniq -c
file *
for f in *.txt; do echo "== $f"; sed -n 1,5p "$f"; done
for d in */; do find "$d" -type f | wc -l; done
for f in src/*.js; do git log -1 --oneline "$f"; done
for f in *; do [ -d "$f" ] || continue; echo "$f"; done
while IFS=: read -r a b; do echo "$a"; done < a.txt
git log -- *.txt
git log --oneline -- *.txt
git ls-files | while read -r f; do git log -1 --format=%ad -- "$f"; done
git diff $(git merge-base HEAD HEAD)
git log --oneline $(git merge-base HEAD HEAD)..HEAD
git show "$(git rev-parse HEAD)" --stat
git branch -a --sort=-committerdate
git branch --list 'f*' -a
git tag -l 'v*' --sort=-v:refname
git symbolic-ref --short HEAD
git submodule status
git cherry -v HEAD
git show-branch
git clean -nd
git notes list
git -c color.ui=never log -1
git -c core.quotepath=off ls-files
GIT_PAGER=cat git log -1
timeout 5 grep -r one src
time grep -r one src
nice -n 10 du -s .
command ls
env | grep HOME
env LC_ALL=C sort a.txt
bash -c 'ls'
bash -c 'cd src && sed -n 1p *.js'
sh -c 'ls | wc -l'
echo $((1+2))
echo "$(( (10 + 2) * 3 / 4 ))"
case "$x" in *.js) echo js;; a|b) ls;; *) pwd;; esac
set -euo pipefail; ls
cd src || exit 1; ls
fd -e js
fdfind -t f -H one src
xxd a.txt | head
xxd -l 64 -c 8 a.txt
strings a.txt
base64 -d < a.txt
expr 1 + 2
echo '1/3' | bc -l
join a.txt b.txt
pgrep -fl tether-none
uptime
date -d yesterday +%F
free -h
hostname -s
tar -tf a.tar
tar --list -f a.tar
tar tvf a.tar | head
unzip -l a.zip
unzip -p a.zip a.txt
zcat a.gz
gzip -dc a.gz
node --check src/a.js
python3 -m json.tool data.json
tar --version
`);

/** These are only judged: they are slow, reach a network or a daemon, or report on the whole machine. */
export const OTHER_READS = lines(`
lsof -i :3000
lsof -nP -iTCP -sTCP:LISTEN
lsof +D src
lsof -p $$
ps -o args= -p $$
ss -tlnp
netstat -an
yq '.jobs | keys' ci.yml
yq -o=json . ci.yml
tokei src
jar tf app.jar
javap -p -cp build App
npm ls
npm ls --depth=0
npm ls react --all --json
npm list -g --depth 0
npm view react version
npm explain react
npm root -g
npm pkg get scripts
npm config get registry
npm outdated
npm audit --json
npm run
pip list
pip3 show requests
pip freeze
gh --version
gh pr view 12 --json title,body -q .title
gh pr list --state open -L 5
gh pr diff 12 --name-only
gh pr checks
gh issue view 3 --comments
gh run view 1 --log-failed
gh api repos/o/r/pulls/1/comments --paginate
gh auth status
git ls-remote --heads origin
git remote show origin
docker ps -a
docker images --format '{{.Repository}}'
docker logs --tail 50 web
docker compose ps
kubectl get pods -n web -o wide
brew list --versions
go version
go env GOPATH
cargo --version
rustc -V
java -version
python3 -V
pip --version
tsc -v
docker --version
node -v && npm -v
tether status
tether status --all --json
tether diff login --stat
tether list -n 5
tether log --verify
tether check --plan 'rename the parser'
tether concepts show Parser
tether mem search parser
tether thread list
tether master status
tether jobs --all
tether --help
`);
