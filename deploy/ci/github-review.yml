# Reviews each pull request, with no server. Copy this to .github/workflows/bbj-bot.yml, and set the repository
# variable BBJ_BOT_SOURCE to what pip should install, pinned to a commit: git+https://HOST/OWNER/bbj-bot@COMMIT
#
# Nothing is checked out: the bot reads the change through the API. A fork's pull request gets a read-only token and no
# secrets, so its findings appear as annotations of this job.
name: bbj-bot

on:
  pull_request:
    types: [opened, reopened, synchronize, ready_for_review, edited]

permissions: {}

concurrency:
  group: bbj-bot-${{ github.event.pull_request.number }}
  # The job in hand finishes its comments first, so that the next one finds them.
  cancel-in-progress: false

jobs:
  review:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: read # `write` also lets the bot resolve its threads
      checks: write
      pull-requests: write
      statuses: read
    steps:
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install bbj-bot
        env:
          BBJ_BOT_SOURCE: ${{ vars.BBJ_BOT_SOURCE }}
        run: pip install "${BBJ_BOT_SOURCE:?Set the repository variable BBJ_BOT_SOURCE}"
      - name: Review
        env:
          GITHUB_TOKEN: ${{ github.token }}
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }} # optional
        run: bbj-bot review
