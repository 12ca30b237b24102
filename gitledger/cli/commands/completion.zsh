# Completion of `git chg` and `git-chg` for zsh. Zsh's completion of git calls a function of this name.

_git-chg() {
    local -a offered
    offered=(${(f)"$(git --no-pager chg __complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
    if (( $#offered )); then compadd -M 'm:{a-z}={A-Z}' -a offered; else _files; fi
}

compdef _git-chg git-chg
