# Written by `git chg forge init`. This workflow does nothing but wake git-chg.yml.
# A pull request runs its own copy of this file, so never give it a secret or a permission.
name: git chg events
run-name: ${{ github.event.pull_request.number || github.ref_name }}

on:
  pull_request:
    types: [opened, synchronize, edited, reopened, closed]
  pull_request_review:
    types: [submitted, dismissed]
  merge_group:

permissions: {}

jobs:
  wake:
    runs-on: ubuntu-latest
    timeout-minutes: 5
    steps:
      - run: "true"
