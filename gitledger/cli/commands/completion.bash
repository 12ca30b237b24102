# Completion of `git chg` and `git-chg` for bash.

# Takes the words after `chg`. The last is the one being typed.
__git_chg_offer() {
    local typed=${!#} line
    COMPREPLY=()
    while IFS= read -r line; do
        # Bash replaces only what follows the last = or : of a word.
        COMPREPLY+=("${line#"${typed%"${typed##*[=:]}"}"} ")
    done < <(git ${__git_C_args[@]+"${__git_C_args[@]}"} --no-pager chg __complete "$@" 2>/dev/null)
}

# Git's own completion calls this, with `words` and `cword` set.
_git_chg() {
    local first=$((${__git_cmd_idx:-1} + 1))
    __git_chg_offer "${words[@]:first:cword-first}" "${cur-${words[cword]}}"
}

__git_chg_direct() {
    local joined=() word
    for word in "${COMP_WORDS[@]:1:COMP_CWORD}"; do
        # Bash cuts --option=value in three.
        if [[ ${#joined[@]} -gt 0 && ($word == = || ${joined[${#joined[@]} - 1]} == --*=) ]]; then
            joined[${#joined[@]} - 1]+=$word
        else
            joined+=("$word")
        fi
    done
    __git_chg_offer "${joined[@]}"
}

complete -o bashdefault -o default -o nospace -F __git_chg_direct git-chg
