# Postproof with PostgreSQL and Mailpit. docs/production.md says how to make the two secrets and use a real relay.
name: postproof

x-postproof: &postproof
  build: .
  init: true
  read_only: true
  cap_drop: [ALL]
  # Any other setting goes in .env, those of further apps and routes too: POSTPROOF_APPS, BLOG__MAIL_FROM.
  # A setting that is read from a file (SMTP_PASSWORD_FILE) needs that file mounted here. Those below cannot also
  # come from a file: take their line out first.
  env_file:
    - path: .env
      required: false
  environment: &settings
    DATABASE_URL: postgres://postproof@postgres/postproof?sslmode=disable
    PGPASSWORD: ${POSTGRES_PASSWORD:?put a random POSTGRES_PASSWORD in .env}
    POSTPROOF_SECRET: ${POSTPROOF_SECRET:?put a random POSTPROOF_SECRET of 32 or more characters in .env}
    # To send by a provider's API, put an empty SMTP_URL= in .env.
    SMTP_URL: ${SMTP_URL-smtp://mailpit:1025}
    MAIL_FROM: ${MAIL_FROM:-Postproof <verify@example.test>}
    PUBLIC_URL: ${PUBLIC_URL:-http://127.0.0.1:${PORT:-3000}}
    POSTPROOF_TRUSTED_PROXIES: ${POSTPROOF_TRUSTED_PROXIES:-none}
    HOST: 0.0.0.0
    PORT: "3000"

x-role: &role
  <<: *postproof
  restart: unless-stopped
  stop_grace_period: 70s
  depends_on:
    migrate:
      condition: service_completed_successfully
  healthcheck:
    test: [CMD, node, -e, "fetch('http://127.0.0.1:3000/healthz').then((r) => process.exit(r.ok ? 0 : 1))"]
    interval: 10s
    timeout: 5s
    start_period: 20s

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: postproof
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put a random POSTGRES_PASSWORD in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, which the image's first, temporary server does not open.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=postproof]
      interval: 2s
      retries: 30

  mailpit:
    image: axllent/mailpit:v1.30
    restart: unless-stopped
    environment:
      MP_MAX_MESSAGES: "0"
      MP_SMTP_DISABLE_RDNS: "true"
      MP_DISABLE_VERSION_CHECK: "true"
    ports: ["127.0.0.1:8025:8025"]
    healthcheck:
      test: [CMD, /mailpit, readyz]
      interval: 5s

  migrate:
    <<: *postproof
    command: [migrate]
    depends_on:
      postgres:
        condition: service_healthy

  web:
    <<: *role
    command: [web]
    ports: ["127.0.0.1:${PORT:-3000}:3000"]

  worker:
    <<: *role
    command: [worker]
    environment:
      <<: *settings
      POSTPROOF_WORKER_PORT: "3000"

volumes:
  postgres:
