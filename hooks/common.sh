# Installed by git-chg. `git chg hooks uninstall` removes it and puts back any hook that it replaced.
chg_python=
chg_package=
# The pre-commit framework runs the hook that it finds in its place as NAME.legacy.
chg_self=${0%.legacy}
chg_kept=$chg_self.before-chg

# Whoever removes the program after the team has left it must still be able to commit and push.
chg_uninstalled() {
    git grep -q '^# git chg is uninstalled here' "$1" -- ledger/policy.toml .chg/ledger/policy.toml 2>/dev/null
}

# -E and -P keep the environment and the repository's own files out of Python's import path.
chg_run() {
    if [ -x "$chg_python" ] && [ -f "$chg_package/__main__.py" ]; then
        "$chg_python" -E -P -m gitledger hook "$@"
    elif command -v git-chg >/dev/null 2>&1; then
        git-chg hook "$@"
    elif [ "$1" != pre-receive ] && { chg_uninstalled HEAD || chg_uninstalled refs/remotes/origin/HEAD; }; then
        return 0
    else
        echo "git chg: cannot check this, because git-chg is no longer installed [not-installed]" >&2
        echo "  next: install it and run \`git chg hooks install\`, or delete $0" >&2
        return 1
    fi
}

# Runs the hook that was here before. A shell script gets its old $0, by which husky's find their work,
# unless it looks for its own file.
chg_run_kept() {
    [ -f "$chg_kept" ] && [ -x "$chg_kept" ] || return 0
    IFS= read -r chg_shebang <"$chg_kept"
    case $chg_shebang in
    '#!'*[/\ ]bash) chg_shell='bash' ;;
    '#!'*[/\ ]sh) chg_shell='sh' ;;
    *) chg_shell= ;;
    esac
    if [ -n "$chg_shell" ] && ! grep -Eq 'BASH_SOURCE|readlink|realpath|exec .*\$0"? ' "$chg_kept"; then
        "$chg_shell" -c '. "$0.before-chg"' "$chg_self" "$@"
    else
        "$chg_kept" "$@"
    fi
}

# Git gives some hooks a list of refs, once. They save it in chg_refs, and this prints it for each reader.
chg_print_refs() {
    [ -z "${chg_refs-}" ] || printf '%s\n' "$chg_refs"
}
