# shellcheck shell=bash
# Completion for framefold. Commands and options are read from its help, so they are always the program's own.

_framefold_words() {
    local program=$1 command=$2 previous=$3 current=$4
    if ((COMP_CWORD == 1)); then
        "$program" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'
        echo --help --version
    elif [[ $current == -* ]]; then
        "$program" "$command" --help | sed -n '/^Options:/,/^$/s/^  \(-., \)\?\(--[a-z-]*\).*/\2/p'
    elif [[ $previous == --stage ]]; then
        echo locals copies sgpr-spills vgpr-spills
    elif [[ $previous == --passes ]]; then
        echo stack-coloring local-stack-allocation subrange-joining slot-coloring sgpr-spill-lowering
    elif [[ $previous == --measure ]]; then
        echo scratch spills registers occupancy frame
    elif [[ $previous == cache ]]; then
        echo info verify trim clear
    elif [[ $previous == label ]]; then
        echo list remove
    fi
}

_framefold() {
    local current=${COMP_WORDS[COMP_CWORD]} words
    words=$(_framefold_words "${COMP_WORDS[0]}" "${COMP_WORDS[1]}" "${COMP_WORDS[COMP_CWORD - 1]}" "$current" 2>/dev/null)
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _framefold framefold
# What follows the launcher is a command of its own, which bash-completion knows how to complete.
complete -F _command framefold-cc
