# Sends the findings of the whole repository to GitHub code scanning. Copy this to .github/workflows/bbj-scan.yml, and
# set the repository variable BBJ_BOT_SOURCE to what pip should install: git+https://HOST/OWNER/bbj-bot@COMMIT
name: bbj-scan

on:
  push:
    branches: [main]
  pull_request:

permissions: {}

jobs:
  scan:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      actions: read
      contents: read
      security-events: write
    steps:
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      # Before the checkout, so that nothing in the repository can stand in for a package.
      - name: Install bbj-bot
        env:
          BBJ_BOT_SOURCE: ${{ vars.BBJ_BOT_SOURCE }}
        run: pip install "${BBJ_BOT_SOURCE:?Set the repository variable BBJ_BOT_SOURCE}"
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      # Status 1 means findings, on which code scanning decides. Status 2, could not run, fails the job.
      - name: Check
        run: bbj-bot check --no-model --format sarif > "$RUNNER_TEMP/bbj-bot.sarif" || test $? -eq 1
      - uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ${{ runner.temp }}/bbj-bot.sarif
          category: bbj-bot
