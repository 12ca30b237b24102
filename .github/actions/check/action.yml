name: git chg check
description: >-
  Judges a pull request or a push as the git chg server hook would. It needs no checkout: the repository is
  fetched as data, and git chg is installed from this action's own commit.

inputs:
  token:
    description: Reads the repository, and posts the skills comment.
    default: ${{ github.token }}
  root:
    description: The ledger id that `git chg init` printed. With it, no other ledger passes.
    default: ""
  comment:
    description: "Post changed skill capabilities on the pull request. Needs `pull-requests: write`."
    default: "true"

outputs:
  sarif:
    description: The path of the SARIF file, or empty if none was written.
    value: ${{ steps.check.outputs.sarif }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false

    - id: install
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        source=$(cd "$GITHUB_ACTION_PATH/../../.." && pwd -P)
        if [[ $source/ == "$(cd "$GITHUB_WORKSPACE" && pwd -P)"/* ]]; then
          echo "::error::The workspace may hold the pull request's code. Use OWNER/REPO/.github/actions/check@COMMIT."
          exit 2
        fi
        "$PYTHON" -P -m venv git-chg-venv
        git-chg-venv/bin/pip install --quiet --disable-pip-version-check "$source"
        echo "program=$PWD/git-chg-venv/bin/git-chg" >>"$GITHUB_OUTPUT"

    - id: check
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        CHG: ${{ steps.install.outputs.program }}
        TOKEN: ${{ inputs.token }}
        ROOT: ${{ inputs.root }}
        BASE_BRANCH: ${{ github.event.pull_request.base.ref }}
        PULL_HEAD: ${{ github.event.pull_request.head.sha }}
        EVENT_ACTION: ${{ github.event.action }}
        EVENT_LABEL: ${{ github.event.label.name }}
        LABELS: ${{ join(github.event.pull_request.labels.*.name, ',') }}
        QUEUE_BASE: ${{ github.event.merge_group.base_sha }}
        BEFORE: ${{ github.event.before }}
      run: bash "$GITHUB_ACTION_PATH/check.sh"

    - id: comment
      if: ${{ !cancelled() && inputs.comment == 'true' && steps.check.outputs.comment && github.event.pull_request.number }}
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        CHG: ${{ steps.install.outputs.program }}
        GITHUB_TOKEN: ${{ inputs.token }}
        COMMENT: ${{ steps.check.outputs.comment }}
        NUMBER: ${{ github.event.pull_request.number }}
      run: |
        "$CHG" skill comment "$COMMENT" --pr "$NUMBER" || echo "::warning::The skills comment was not posted."
