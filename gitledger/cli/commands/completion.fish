# Completion of `git chg` and `git-chg` for fish. Git's own completion finds it by the name git-chg.

function __git_chg_offer
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    set -e words[1]
    set -l offered (git --no-pager chg __complete $words "$typed" 2>/dev/null)
    if set -q offered[1]
        printf '%s\n' $offered
    else
        __fish_complete_path "$typed"
    end
end

complete -c git-chg -f -a '(__git_chg_offer)'
