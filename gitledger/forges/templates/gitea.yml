# Written by `git chg forge init`. Gitea runs the default branch's copy of this file.
# Never add a step that checks out or runs anything from a pull request.
name: git chg
run-name: git chg ${{ github.event.inputs.number || github.event.workflow_run.display_title }}

on: # zizmor: ignore[dangerous-triggers] Only the title of the other run is read, and it is checked first.
  workflow_run:
    workflows: [git chg events]
    types: [completed]
  workflow_dispatch:
    inputs:
      number:
        description: The pull request's number
        required: true

permissions: {}

concurrency:
  group: git-chg-${{ github.event.inputs.number || github.event.workflow_run.display_title }}

jobs:
  sync:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write # Gitea counts a status as content.
      issues: write # For the comment.
      pull-requests: write # For the comment.
    defaults:
      run:
        shell: bash
    steps:
      - name: Install git chg
        id: install
        env:
          CHG_SOURCE: ${{ vars.CHG_SOURCE }}
          WRITTEN_SOURCE: @source@
        run: |
          @install.sh@
          echo "program=$PWD/venv/bin/git-chg" >>"$GITHUB_OUTPUT"

      - name: Sync the pull request
        env:
          ASKED: ${{ github.event.inputs.number || github.event.workflow_run.display_title }}
          CHG: ${{ steps.install.outputs.program }}
          SERVER: ${{ github.server_url }}
          CHG_REPOSITORY: ${{ github.repository }}
          CHG_FORGE_TOKEN: ${{ github.token }}
          CHG_MODEL_URL: ${{ vars.CHG_MODEL_URL }}
          CHG_MODEL: ${{ vars.CHG_MODEL }}
          CHG_MODEL_KEY: ${{ secrets.CHG_MODEL_KEY }}
        run: |
          if ! [[ $ASKED =~ ^[1-9][0-9]{0,9}$ ]]; then
            echo "This run names no pull request. Run the workflow by hand, with the number alone." >&2
            exit 2
          fi
          @clone.sh@
          sync_pull "$ASKED"
