#!/bin/sh
# Landing without tether: commits, rebases, tests and fast-forwards one branch at a time. One that fails stays as it is.
# Usage, in the checkout of main: one-at-a-time.sh GATE WORKTREE...
gate=$1
shift

is_green() (
  cd "$1" && git add --all || exit
  git diff --cached --quiet || git commit --quiet --message "$2" || exit
  git rebase --quiet main || { git rebase --abort; exit 1; }
  sh -c "$gate"
)

status=0
for worktree; do
  branch=$(git -C "$worktree" branch --show-current)
  is_green "$worktree" "$branch" && git merge --quiet --ff-only "$branch" &&
    git worktree remove "$worktree" && git branch --quiet --delete "$branch" ||
    { echo "$branch did not land" >&2; status=1; }
done
exit $status
