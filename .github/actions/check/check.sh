#!/usr/bin/env bash
# Fetches every branch into a bare repository, so that nothing is checked out and a rejection on any branch
# is seen, and runs the command that suits the event. action.yml sets the variables.
set -euo pipefail

work=$(mktemp -d "$RUNNER_TEMP/git-chg.XXXXXX")
git init --quiet --bare "$work/repository.git"
cd "$work/repository.git"
git remote add origin "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"

# The pattern for the reviews that a server keeps matches nothing on a forge that has none, which is no error.
refspecs=('+refs/heads/*:refs/remotes/origin/*' '+refs/chg/*:refs/chg/remotes/origin/*')

# The token goes through the environment, so it reaches no file and no command line.
fetch() {
    GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="http.$GITHUB_SERVER_URL/.extraHeader" \
        GIT_CONFIG_VALUE_0="Authorization: Basic $(printf 'x-access-token:%s' "$TOKEN" | base64 | tr -d '\n')" \
        git fetch --quiet --no-tags origin "${refspecs[@]}" "$@"
}

options=(--github --sarif-file "$work/check.sarif" --skill-comment "$work/check.comment")
# A label stays on through later pushes. Only the event that adds it, or its own name, says which commit it is for.
if [ "${EVENT_ACTION:-}:${EVENT_LABEL:-}" = labeled:skillproof-ack ]; then options+=(--label skillproof-ack); fi
IFS=, read -ra labels <<<"${LABELS:-none}"
for label in "${labels[@]}"; do
    if [[ $label == skillproof-ack:* ]]; then options+=(--label "$label"); fi
done

case $GITHUB_EVENT_NAME in
pull_request | pull_request_target)
    fetch "$PULL_HEAD"
    command=(check "refs/remotes/origin/$BASE_BRANCH" "$PULL_HEAD" "${options[@]}")
    ;;
merge_group)
    fetch "$QUEUE_BASE" "$GITHUB_SHA"
    command=(check --pushed "$QUEUE_BASE" "$GITHUB_SHA" "${options[@]}")
    ;;
*)
    if [ "$GITHUB_EVENT_NAME" = push ] && [ -n "${BEFORE//0/}" ]; then
        fetch "$BEFORE" "$GITHUB_SHA"
        command=(check --pushed "$BEFORE" "$GITHUB_SHA" "${options[@]}")
    else
        # A new branch, a schedule or a run by hand: nothing earlier is trusted, so all history is audited.
        fetch "$GITHUB_SHA"
        command=(verify "$GITHUB_SHA")
    fi
    ;;
esac

status=0
env -u TOKEN "$CHG" "${command[@]}" ${ROOT:+--root "$ROOT"} || status=$?
for output in sarif comment; do
    if [ -f "$work/check.$output" ]; then echo "$output=$work/check.$output" >>"$GITHUB_OUTPUT"; fi
done
exit "$status"
