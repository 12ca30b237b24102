# Written by `git chg forge init`. GitHub runs the default branch's copy of this file.
# Never add a step that checks out or runs anything from a pull request.
name: git chg
run-name: git chg ${{ inputs.number || github.event.workflow_run.display_title }}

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
  group: git-chg-${{ inputs.number || github.event.workflow_run.display_title }}

jobs:
  sync:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    @if witnessed@
    environment: git-chg
    @else@
    permissions:
      contents: read
      pull-requests: write # For the comment.
      statuses: write # For the verdict.
    @end@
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
      @if witnessed@

      # The job's own token cannot push past a ruleset, and any other workflow could forge its status.
      - name: Sign in as the app
        id: app
        uses: actions/create-github-app-token@1b10c78c7865c340bc4f6099eb2f838309f1e8c3 # v3.1.1
        with:
          client-id: ${{ vars.CHG_APP_CLIENT_ID }}
          private-key: ${{ secrets.CHG_APP_KEY }}
          permission-contents: write
          permission-pull-requests: write
          permission-statuses: write
      @end@

      - name: Sync the pull request
        env:
          ASKED: ${{ inputs.number || github.event.workflow_run.display_title }}
          CHG: ${{ steps.install.outputs.program }}
          SERVER: ${{ github.server_url }}
          CHG_REPOSITORY: ${{ github.repository }}
          CHG_FORGE_API: ${{ github.api_url }}
          @if witnessed@
          CHG_FORGE_TOKEN: ${{ steps.app.outputs.token }}
          CHG_WITNESS_KEY: ${{ secrets.CHG_WITNESS_KEY }}
          @else@
          CHG_FORGE_TOKEN: ${{ github.token }}
          @end@
          CHG_MODEL_URL: ${{ vars.CHG_MODEL_URL }}
          CHG_MODEL: ${{ vars.CHG_MODEL }}
          CHG_MODEL_KEY: ${{ secrets.CHG_MODEL_KEY }}
        run: |
          if [[ $ASKED =~ ^[1-9][0-9]{0,9}$ ]]; then
            request=("$ASKED")
          elif [[ $ASKED =~ ^gh-readonly-queue/[[:alnum:]._/+-]+/pr-([1-9][0-9]{0,9})-[0-9a-f]{40}$ ]]; then
            request=("${BASH_REMATCH[1]}" --queue "$ASKED")
          else
            echo "This run names no pull request. Run the workflow by hand, with the number alone." >&2
            exit 2
          fi
          @if witnessed@
          : "${CHG_WITNESS_KEY:?set this secret in the environment git-chg}"
          @end@
          @clone.sh@
          sync_pull "${request[@]}"
