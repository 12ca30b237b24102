# Written by `git chg forge init`. Gitea runs the base branch's copy of this file.
# Never add a step that checks out or runs anything from a pull request.
name: git chg

on: # zizmor: ignore[dangerous-triggers] Only the number is read from the event, and it is checked first.
  pull_request_target:
    types: [opened, synchronize, edited, reopened, closed]
  workflow_dispatch:
    inputs:
      number:
        description: The pull request's number
        required: true

permissions: {}

jobs:
  sync:
    runs-on: ubuntu-latest
    timeout-minutes: 15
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
          ASKED: ${{ github.event.inputs.number || github.event.pull_request.number }}
          CHG: ${{ steps.install.outputs.program }}
          REPOSITORY: ${{ github.server_url }}/${{ github.repository }}
          @if witnessed@
          CHG_FORGE_TOKEN: ${{ secrets.CHG_FORGE_TOKEN }}
          CHG_WITNESS_KEY: ${{ secrets.CHG_WITNESS_KEY }}
          @else@
          CHG_FORGE_TOKEN: ${{ github.token }}
          @end@
          CHG_MODEL_URL: ${{ vars.CHG_MODEL_URL }}
          CHG_MODEL: ${{ vars.CHG_MODEL }}
          CHG_MODEL_KEY: ${{ secrets.CHG_MODEL_KEY }}
        run: |
          [[ $ASKED =~ ^[1-9][0-9]{0,9}$ ]] || exit 2
          request=("$ASKED")
          @sync.sh@
