# Checks each merge request, with no server. Include this in .gitlab-ci.yml, and set the CI/CD variable BBJ_BOT_SOURCE
# to what pip should install, pinned to a commit: git+https://HOST/GROUP/bbj-bot@COMMIT
.bbj-bot:
  image: python:3.11
  before_script:
    - pip install "${BBJ_BOT_SOURCE:?Set the CI/CD variable BBJ_BOT_SOURCE}"

# Needs no token, so it also serves forks. Findings appear in the merge request's Code Quality report.
bbj-bot-check:
  extends: .bbj-bot
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0" # the merge base may be far back
  script:
    - bbj-bot check --base "$CI_MERGE_REQUEST_DIFF_BASE_SHA" --no-model --format codequality > bbj-bot.json
  artifacts:
    when: always
    reports:
      codequality: bbj-bot.json

# GitLab compares a merge request's report with the target branch's, and shows nothing without one.
bbj-bot-baseline:
  extends: .bbj-bot
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  # Empty, since --base reports only what a merge request brings in.
  before_script: []
  variables:
    GIT_STRATEGY: none
  script:
    - echo '[]' > bbj-bot.json
  artifacts:
    reports:
      codequality: bbj-bot.json

# Posts threads with suggestions, if the masked variable GITLAB_TOKEN holds a project token (Developer, scope api).
# Whoever can push a branch can read that token, so never run a fork's pipeline in this project.
bbj-bot-review:
  extends: .bbj-bot
  rules:
    - if: >-
        $CI_PIPELINE_SOURCE == "merge_request_event" && $GITLAB_TOKEN &&
        $CI_MERGE_REQUEST_SOURCE_PROJECT_ID == $CI_MERGE_REQUEST_PROJECT_ID
  variables:
    GIT_STRATEGY: none # the bot reads the change through the API
  resource_group: bbj-bot-$CI_MERGE_REQUEST_IID
  script:
    - bbj-bot review
