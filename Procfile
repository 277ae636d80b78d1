web: bbj-bot serve --host ${BBJ_BOT_HOST:-0.0.0.0}
worker: bbj-bot worker
