// The shells' completion scripts. They know no command or flag, and ask at each Tab, so a saved one outlives an upgrade.

/** The hidden command that the scripts ask. `answer.ts` has the form of its answer. */
export const ANSWER_COMMAND = "completion-answer";

// This script must also run in the bash 3.2 of macOS, which lacks mapfile and compopt.
const bash = `_tether() {
  local rest=$COMP_LINE words=() starts=() index word kind first
  # bash also splits at = and :, so join the words that no space parts.
  for ((index = 0; index <= COMP_CWORD; index++)); do
    word=\${COMP_WORDS[index]}
    if ((index == 0)) || [[ $rest == [[:space:]]* ]]; then
      words+=("$word")
      starts+=("$index")
    else
      words[\${#words[@]} - 1]+=$word
    fi
    rest=\${rest#*"$word"}
  done
  COMPREPLY=()
  {
    IFS=' ' read -r kind first
    while IFS=$'\\t' read -r word rest; do
      if [[ $word == "$2"* ]]; then COMPREPLY+=("$word"); fi
    done
  } < <(command tether ${ANSWER_COMMAND} -- "\${words[@]:1}" 2>/dev/null)
  if [[ $kind == words ]]; then
    compopt +o default 2>/dev/null
  elif [[ $kind == command ]] && declare -F _command_offset >/dev/null; then
    _command_offset "\${starts[first]}"
  elif [[ $kind == command ]] && ((first == \${#words[@]} - 1)) && [[ $2 != */* ]]; then
    while IFS= read -r word; do COMPREPLY+=("$word"); done < <(compgen -c -- "$2")
  fi
}
complete -o default -F _tether tether`;

const zsh = `#compdef tether
_tether() {
  local -a answer
  answer=("\${(@f)$(command tether ${ANSWER_COMMAND} -- "\${(@Q)words[2,CURRENT]}" 2>/dev/null)}")
  if [[ $answer[1] == command* ]]; then
    shift \${answer[1]#command } words
    ((CURRENT -= \${answer[1]#command }))
    _normal
    return
  fi
  compset -P 1 '--*='
  if [[ $answer[1] == files ]]; then
    _files
  else
    answer=("\${(@)answer[2,-1]/$'\\t'/:}")
    _describe tether answer
  fi
}
if [[ $funcstack[1] == _tether ]]; then _tether; else compdef _tether tether; fi`;

const fish = `function __tether_complete
    set -l current (commandline -ct)
    set -l words (commandline -opc)
    set -e words[1]
    set -l answer (command tether ${ANSWER_COMMAND} -- $words "$current" 2>/dev/null)
    set -l flag (string match -r -- '^--[^=]+=' "$current")
    switch "$answer[1]"
        case 'command *'
            set -l first (string replace 'command ' '' $answer[1])
            set -l wrapped (string escape -- $words) "$current"
            complete -C "$wrapped[$first..-1]"
        case files
            # For a command that it does not know, fish offers files.
            complete -C "__tether_files $current"
        case words
            set -e answer[1]
            string join \\n -- "$flag"$answer
    end
end
complete -c tether -e
complete -c tether -f -a '(__tether_complete)'`;

export const SCRIPTS = { bash, zsh, fish };
