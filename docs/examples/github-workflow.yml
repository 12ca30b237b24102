# Save as .github/workflows/git-chg-check.yml. It adds annotations and SARIF, and also checks pushes.
name: git chg check

on:
  # A pull request runs its own copy of this file, and so can edit its own check. To stop that, require this
  # workflow in an organisation's ruleset, or use the workflows of `git chg forge init` as the required check.
  pull_request:
    types: [opened, synchronize, reopened, edited, labeled, unlabeled]
  merge_group:
  push:
    branches: [main]

permissions:
  contents: read
  pull-requests: write # For the skills comment.
  security-events: write # For the SARIF upload.

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      # OWNER/git-chg is where you got git chg, and COMMIT the full id of a commit that you trust.
      - id: chg
        uses: OWNER/git-chg/.github/actions/check@COMMIT
        with:
          root: ${{ vars.CHG_LEDGER_ID }}

      # Leave this out where code scanning is not enabled.
      - if: ${{ !cancelled() && steps.chg.outputs.sarif && github.event_name != 'merge_group' }}
        uses: github/codeql-action/upload-sarif@v4
        continue-on-error: true
        with:
          sarif_file: ${{ steps.chg.outputs.sarif }}
          category: git-chg
          ref: ${{ github.event.number && format('refs/pull/{0}/head', github.event.number) || github.ref }}
          sha: ${{ github.event.pull_request.head.sha || github.sha }}
