# Save as .github/workflows/ledger-site.yml, and set Settings > Pages > Source to "GitHub Actions".
# The site holds every entry and the governed files. Check who can see your Pages before you publish it.
name: Ledger site

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # A shallow clone cannot be verified.
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      # OWNER/git-chg is where you got git chg, and COMMIT the full id of a commit that you trust.
      - run: pip install "git+https://github.com/OWNER/git-chg@COMMIT"
      - name: Build the site
        env:
          LEDGER_ID: ${{ vars.CHG_LEDGER_ID }}
        run: git chg site "$RUNNER_TEMP/site" ${LEDGER_ID:+--root "$LEDGER_ID"}
      - uses: actions/upload-pages-artifact@v3
        with:
          path: ${{ runner.temp }}/site

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
