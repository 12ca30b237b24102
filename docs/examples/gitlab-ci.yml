# A merge request can edit .gitlab-ci.yml, so keep this file in a project that its authors cannot write to, and
# name it under Settings > CI/CD > General pipelines > CI/CD configuration file.
#
# Set two CI/CD variables, neither of them protected, since merge request pipelines need them:
#   CHG_SOURCE     where pip finds git chg: git+https://YOUR-HOST/tools/git-chg.git@COMMIT
#   CHG_LEDGER_ID  optional: the ledger id that `git chg init` printed
git-chg:
  image: python:3.12
  variables:
    GIT_STRATEGY: none # Nothing is checked out. The script fetches the repository as data.
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_REF_PROTECTED == "true" && $CI_COMMIT_BRANCH
  script:
    - cd "$(mktemp -d)"
    - python3 -P -m venv venv
    - venv/bin/pip install --quiet --disable-pip-version-check "${CHG_SOURCE:?must name git chg for pip}"
    - export PATH="$PWD/venv/bin:$PATH"
    - git init --quiet --bare repository.git
    - cd repository.git
    # The target's branches, also when this pipeline runs in a fork: a rejection on any of them counts.
    - git remote add origin "${CI_REPOSITORY_URL%"$CI_PROJECT_PATH.git"}${CI_MERGE_REQUEST_PROJECT_PATH:-$CI_PROJECT_PATH}.git"
    - git fetch --quiet --no-tags origin '+refs/heads/*:refs/remotes/origin/*' '+refs/chg/*:refs/chg/remotes/origin/*'
    - git fetch --quiet --no-tags "$CI_REPOSITORY_URL" "$CI_COMMIT_SHA"
    - |
      options=(--sarif-file "$CI_PROJECT_DIR/git-chg.sarif")
      # A label stays on through later pushes, so it has to name the merge request's own last commit.
      head=${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA}
      if [[ ,${CI_MERGE_REQUEST_LABELS:-} == *,skillproof-ack:"${head:0:32}"* ]]; then options+=(--label skillproof-ack); fi
      # `check` makes the merge itself, but a merge train also holds the merge requests ahead of this one.
      if [ "${CI_MERGE_REQUEST_EVENT_TYPE:-}" = merge_train ]; then head=$CI_COMMIT_SHA; fi
      if [ -n "${CI_MERGE_REQUEST_TARGET_BRANCH_NAME:-}" ]; then
        command=(check "refs/remotes/origin/$CI_MERGE_REQUEST_TARGET_BRANCH_NAME" "$head" "${options[@]}")
      elif [ -n "${CI_COMMIT_BEFORE_SHA//0/}" ]; then
        git fetch --quiet --no-tags origin "$CI_COMMIT_BEFORE_SHA"
        command=(check --pushed "$CI_COMMIT_BEFORE_SHA" "$CI_COMMIT_SHA" "${options[@]}")
      else
        command=(verify "$CI_COMMIT_SHA")
      fi
    - git chg "${command[@]}" ${CHG_LEDGER_ID:+--root "$CHG_LEDGER_ID"}
  artifacts:
    when: always
    paths: [git-chg.sarif]
