# Written by `git chg forge init`. A webhook for merge request events starts this job, best in a project of its own.
# Never make it check out or run anything from a merge request.
git-chg-sync:
  image: python:3.12
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH && ($CI_PIPELINE_SOURCE == "trigger" || $CHG_NUMBER)
  needs: []
  inherit:
    default: [tags]
    variables: false
  environment: # Only this job gets the variables that are scoped to it.
    name: git-chg
    action: access
  resource_group: git-chg
  timeout: 15 minutes
  variables:
    GIT_STRATEGY: none
    WRITTEN_SOURCE: @source@
  script:
    - |
      if [ -z "${CHG_NUMBER:-}" ]; then
        CHG_NUMBER=$(python3 -I - "${TRIGGER_PAYLOAD:-}" <<'END'
      import json, sys
      try:
          with open(sys.argv[1], "rb") as file:
              event = json.load(file)
          print(event["object_attributes"]["iid"] if event["object_kind"] == "merge_request" else "")
      except (OSError, ValueError, LookupError, TypeError):
          pass
      END
        )
        if [ -z "$CHG_NUMBER" ]; then
          echo "This trigger is not about a merge request."
          exit 0
        fi
      fi
      if ! [[ $CHG_NUMBER =~ ^[1-9][0-9]{0,9}$ ]]; then
        echo "CHG_NUMBER must be a merge request's number alone." >&2
        exit 2
      fi
      : "${CHG_FORGE_TOKEN:?set this CI variable, and protect the branch so that the job gets it}"
      @if witnessed@
      : "${CHG_WITNESS_KEY:?set this CI variable, with the type File}"
      @end@
    - |
      @install.sh@
      CHG=$PWD/venv/bin/git-chg
    - |
      SERVER=$CI_SERVER_URL CHG_REPOSITORY=${CHG_REPOSITORY:-$CI_PROJECT_PATH}
      export CHG_FORGE_API=$CI_API_V4_URL
      @clone.sh@
      sync_pull "$CHG_NUMBER"
