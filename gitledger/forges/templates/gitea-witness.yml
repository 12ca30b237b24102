# Written by `git chg forge init`. Copy this file to .gitea/workflows/git-chg.yml in a private repository of its own.
# Gitea gives a repository's secrets to the workflows of its pull requests, so the witness key cannot be kept here.
name: git chg

on:
  workflow_dispatch: # A webhook of the watched repository starts this too, with no number.
    inputs:
      number:
        description: A pull request to sync even if it has not changed
  schedule: # Gitea announces no dismissal of a review.
    - cron: "*/10 * * * *"

permissions: {}

concurrency:
  group: git-chg

jobs:
  sync:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - name: List the pull requests that changed since the last good run
        id: list
        env:
          ASKED: ${{ github.event.inputs.number }}
          SERVER: ${{ github.server_url }}
          OWN_REPOSITORY: ${{ github.repository }}
          CHG_REPOSITORY: ${{ vars.CHG_REPOSITORY }}
          CHG_FORGE_TOKEN: ${{ secrets.CHG_FORGE_TOKEN }}
        run: |
          : "${CHG_REPOSITORY:?set this variable to OWNER/NAME of the repository to watch}"
          : "${CHG_FORGE_TOKEN:?set this secret to a token of the account that owns this repository}"
          if [ "${CHG_REPOSITORY,,}" = "${OWN_REPOSITORY,,}" ]; then
            echo "A pull request could read the witness key here. Move this workflow to a repository of its own." >&2
            exit 2
          elif ! [[ $ASKED =~ ^([1-9][0-9]{0,9})?$ ]]; then
            echo "This run names no pull request. Run the workflow by hand, with the number alone." >&2
            exit 2
          fi
          python3 -I - >>"$GITHUB_OUTPUT" <<'END'
          import json, os, sys
          from datetime import datetime, timedelta
          from urllib.parse import urlencode
          from urllib.request import Request, urlopen

          def get(repository, path, **query):
              url = f"{os.environ['SERVER'].rstrip('/')}/api/v1/repos/{os.environ[repository]}/{path}"
              headers = {"Authorization": f"token {os.environ['CHG_FORGE_TOKEN'].strip()}"}
              try:
                  return json.load(urlopen(Request(f"{url}?{urlencode(query)}", headers=headers), timeout=30))
              except OSError as error:
                  sys.exit(f"{url}: {error}. Check CHG_REPOSITORY and CHG_FORGE_TOKEN, and run this again.")

          wanted, changed = {"state": "open"}, {}
          for run in get("OWN_REPOSITORY", "actions/runs", status="success", limit=50, page=1)["workflow_runs"]:
              if run["path"].startswith("git-chg.yml@"):
                  since = datetime.fromisoformat(run["started_at"].replace("Z", "+00:00")) - timedelta(seconds=10)
                  wanted = {"state": "all", "since": since.isoformat()}
                  break
          for page in range(1, 1000):
              if not (pulls := get("CHG_REPOSITORY", "issues", type="pulls", limit=50, page=page, **wanted)):
                  break
              changed.update((str(int(pull["number"])), pull["updated_at"]) for pull in pulls)
          numbers = [*os.environ["ASKED"].split(), *sorted(changed, key=changed.get, reverse=True)]
          print("numbers=" + " ".join(dict.fromkeys(numbers)))
          END

      - name: Install git chg
        id: install
        if: ${{ steps.list.outputs.numbers }}
        env:
          CHG_SOURCE: ${{ vars.CHG_SOURCE }}
          WRITTEN_SOURCE: @source@
        run: |
          @install.sh@
          echo "program=$PWD/venv/bin/git-chg" >>"$GITHUB_OUTPUT"

      - name: Sync them
        if: ${{ steps.list.outputs.numbers }}
        env:
          NUMBERS: ${{ steps.list.outputs.numbers }}
          CHG: ${{ steps.install.outputs.program }}
          SERVER: ${{ github.server_url }}
          CHG_REPOSITORY: ${{ vars.CHG_REPOSITORY }}
          CHG_FORGE_TOKEN: ${{ secrets.CHG_FORGE_TOKEN }}
          CHG_WITNESS_KEY: ${{ secrets.CHG_WITNESS_KEY }}
          CHG_MODEL_URL: ${{ vars.CHG_MODEL_URL }}
          CHG_MODEL: ${{ vars.CHG_MODEL }}
          CHG_MODEL_KEY: ${{ secrets.CHG_MODEL_KEY }}
        run: |
          : "${CHG_WITNESS_KEY:?set this secret to the text of the witness key}"
          @clone.sh@
          # A failed run is not a good one, so the next takes up all of these again.
          status=0
          for number in $NUMBERS; do sync_pull "$number" || status=2; done
          exit "$status"
