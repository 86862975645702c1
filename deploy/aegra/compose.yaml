# Copy this folder's files into a project from `firmloop init`, set POSTGRES_PASSWORD in .env, and: docker compose up

x-server: &server
  build: .
  env_file: .env
  environment:
    DATABASE_URL: &database postgresql://firmloop:${POSTGRES_PASSWORD:?Set it in .env, in letters and digits}@postgres/firmloop
    FIRMLOOP_STORE: *database
    FIRMLOOP_TOKENS_FILE: /run/project/tokens.csv
    REDIS_BROKER_ENABLED: "true"
    REDIS_URL: redis://redis:6379/0
    RUN_MIGRATIONS_ON_STARTUP: "false"
    CRON_ENABLED: "false"
    ENV_MODE: PRODUCTION
    # With two replicas, these and Firmloop's own pools stay within PostgreSQL's 100 connections.
    SQLALCHEMY_POOL_SIZE: 5
    SQLALCHEMY_MAX_OVERFLOW: 10
    LANGGRAPH_MAX_POOL_SIZE: 10

services:
  migrate:
    <<: *server
    command: [aegra, db, upgrade]
    depends_on:
      postgres: { condition: service_healthy }

  server:
    <<: *server
    deploy: { replicas: 2 }
    restart: unless-stopped
    stop_grace_period: 60s
    # For your TLS proxy to balance over.
    ports: ["127.0.0.1:2026-2027:2026"]
    # With OIDC, drop these two lines, and FIRMLOOP_TOKENS_FILE here and in .env.
    user: ${TOKENS_OWNER:?Set it in .env to what `id -u` prints, so that the server can read tokens.csv}
    volumes: [".:/run/project:ro"] # The folder: a mounted file would keep a revoked token after most editors' saves.
    depends_on:
      migrate: { condition: service_completed_successfully }
      redis: { condition: service_healthy }
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:2026/api/health?probe=ready')"]
      start_period: 60s

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: firmloop
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck: { test: [CMD, pg_isready, -h, 127.0.0.1, -U, firmloop], interval: 2s, retries: 30 }

  redis:
    image: redis:7
    restart: unless-stopped
    # Streams hold content, and nothing here needs to outlive a restart.
    command: [redis-server, --save, ""]
    healthcheck: { test: [CMD, redis-cli, ping], interval: 2s, retries: 30 }

volumes:
  postgres:
