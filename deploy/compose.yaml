# The bot with a worker and PostgreSQL. Settings go into .env beside this file, which needs at least POSTGRES_PASSWORD.
name: bbj-bot

x-bot: &bot
  build:
    context: ..
    dockerfile: deploy/Dockerfile
    args:
      PACKAGES: ${PACKAGES:-}
  env_file:
    - path: .env
      required: false
  environment:
    PORT: "8000"
    DATABASE_URL: postgresql://bot@database/bot
    # Apart from the URL, where some characters would need escaping.
    PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in deploy/.env}
  volumes:
    - data:/data # shared, so that workers see what the set-up page stores
    # - /opt/bbx:/opt/bbx:ro
  depends_on:
    database:
      condition: service_healthy
  restart: unless-stopped
  stop_grace_period: 30s # longer than BBJ_BOT_DRAIN_SECONDS
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  web:
    <<: *bot
    ports:
      - 127.0.0.1:8000:8000 # for a proxy on this host, which adds TLS

  worker:
    <<: *bot
    command: [worker, --port, "8000"] # the port serves the health check and the metrics

  database:
    image: postgres:15
    environment:
      POSTGRES_USER: bot
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in deploy/.env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP: while it initialises, a temporary server answers on the socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, bot]
      interval: 5s
      retries: 20
    restart: unless-stopped

volumes:
  data:
  database:
