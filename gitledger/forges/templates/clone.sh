cd "$(mktemp -d)"
# The token goes through the environment, so it reaches no file and no command line.
login=$(printf 'x-access-token:%s' "$CHG_FORGE_TOKEN" | base64 | tr -d '\n')
GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=http.extraHeader GIT_CONFIG_VALUE_0="Authorization: Basic $login" \
  git clone --quiet --no-checkout --no-tags -- "${SERVER%/}/$CHG_REPOSITORY.git" .
# Exit code 1 means "may not merge yet", which the status named git-chg reports.
sync_pull() { "$CHG" forge sync "$@" --kind @kind@ || [ $? = 1 ]; }
