// The lines that make each agent's name a function, which runs it under `tether wrap`. A function keeps the name's Tab
// completion, and no program inherits it, so tether itself finds the real agent.
//
// An alias or function of the user's own would go round ours, so it is handed to tether to be guarded. That is done
// again before the first prompt, as an installer adds its alias at the end of the start-up file.

export const SHELLS = ["bash", "zsh", "fish"] as const;
export type Shell = (typeof SHELLS)[number];

/** The hidden command that turns a definition of the user's into a guarded one. */
export const GUARD_COMMAND = "shell-init-guard";

const AT_FIRST_PROMPT = {
  bash: `[[ \${PROMPT_COMMAND-} == *__tether_recheck* ]] || PROMPT_COMMAND="__tether_recheck\${PROMPT_COMMAND:+
$PROMPT_COMMAND}"`,
  zsh: "autoload -Uz add-zsh-hook && add-zsh-hook precmd __tether_recheck",
};

export function scriptFor(shell: Shell, names: string[]): string {
  return shell === "fish" ? fishScript(names) : bourneScript(shell, names);
}

/** This must also run in the bash 3.2 of macOS. `function NAME` is the form that an alias of that name cannot break. */
function bourneScript(shell: "bash" | "zsh", names: string[]): string {
  const wrapper = (name: string): string => `typeset -f ${name} >/dev/null || function ${name} {
  if command -v tether >/dev/null; then command tether wrap ${name} "$@"
  else echo '${describeMissingTether(name)}' >&2; return 127; fi
}`;
  const loadFunction = shell === "zsh" ? '\n    autoload +X "$name" 2>/dev/null || :' : "";
  return `function __tether_guard {
  [[ $3 == *"tether wrap"* ]] || eval "$(printf %s "$3" | command tether ${GUARD_COMMAND} "$1" "$2")"
}
function __tether_check {
  local name text
  for name in ${names.join(" ")}; do
    if alias "$name" >/dev/null 2>&1; then
      text=$(alias "$name")
      eval "text=\${text#*=}"
      [[ $text == "$name "* ]] || __tether_guard alias "$name" "$text"
    fi
    typeset -f "$name" >/dev/null || continue${loadFunction}
    __tether_guard function "$name" "$(typeset -f "$name")"
  done
}
function __tether_recheck {
  local last=$?
  if [[ -n \${__tether_due-} ]]; then __tether_due=; __tether_check; fi
  return $last
}
__tether_check
${names.map(wrapper).join("\n")}
__tether_due=1
${AT_FIRST_PROMPT[shell]}
`;
}

/** In fish an alias is a function. */
function fishScript(names: string[]): string {
  const wrapper = (name: string): string => `functions -q ${name}; or function ${name}
    if command -q tether
        command tether wrap ${name} $argv
    else
        echo '${describeMissingTether(name)}' >&2
        return 127
    end
end`;
  return `function __tether_check
    for name in ${names.join(" ")}
        functions -q $name; or continue
        set -l text (functions $name)
        string match -q '*tether wrap*' -- $text; and continue
        printf '%s\\n' $text | command tether ${GUARD_COMMAND} fish-function $name | source
    end
end
function __tether_recheck --on-event fish_prompt
    functions -e __tether_recheck
    __tether_check
end
__tether_check
${names.map(wrapper).join("\n")}
`;
}

function describeMissingTether(name: string): string {
  return `tether is not on the PATH, so ${name} was not started. Put it back, or run it unguarded: command ${name}`;
}
