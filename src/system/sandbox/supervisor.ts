// The shell code around every script. Descriptor 3 is a lifeline to tether, and 4 brings the script.
import { END_TREE } from "../processes.ts";

/** Reads the script, which may be too long for an argument, and answers to show that the sandbox has started. */
export const RUN_SCRIPT = 'eval "$(PATH=/usr/bin:/bin:$PATH; cat <&4 && echo >&4)" 4<&-';

/**
 * Runs outside the sandbox, given the script's PATH and then the command.
 *
 * When the lifeline closes, by tether's choice or by its death, everything goes: descendants, the process
 * group, and orphans that have left the group, which are known by the mark in their environment.
 *
 * `cat` gives the script real pipes, as /dev/stdout cannot be opened on the sockets that Node provides. The
 * status follows the output down the same pipe, so that it shows where the output ends even if a background
 * process keeps the pipe open.
 */
export function supervisor(mark: string, hasInput: boolean): string {
  return `
${END_TREE}
end_all() {
  end_tree $$
  for file in $(grep -l TETHER_SCRIPT_${mark}= /proc/[0-9]*/environ); do
    file=\${file#/proc/}
    end_tree "\${file%/*}"
  done
  kill -KILL 0
}
trap '' HUP INT TERM
( { read -r _ <&3; end_all; } >/dev/null 4<&- & )
exec 3<&-
${hasInput ? "cat 4<&- | " : ""}{
  (trap - HUP INT TERM; export PATH="$1" TETHER_SCRIPT_${mark}=1; shift; exec "$@" 2>&1)
  printf '\\000%s%03d' ${mark} $?
} | cat 4<&-
`;
}
