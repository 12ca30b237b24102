# Written by `git chg forge init`. This workflow does nothing but wake git-chg.yml.
# For a review, Gitea runs the pull request's own copy of this file.
name: git chg events
run-name: ${{ github.event.pull_request.number }}

on: # zizmor: ignore[dangerous-triggers] The job is empty. A fork's `pull_request` would wait for approval.
  pull_request_target:
    types: [opened, synchronize, edited, reopened, closed]
  pull_request_review:

permissions: {}

jobs:
  wake:
    runs-on: ubuntu-latest
    timeout-minutes: 5
    steps:
      - run: "true"
