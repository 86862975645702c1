# Copy this file into a project from `firmloop init`. In .env, set POSTGRES_PASSWORD and your LangSmith licence. Then:
#   langgraph build --tag firmloop-server && docker compose up

services:
  server:
    image: firmloop-server
    env_file: .env
    environment:
      # Two databases: the server's own tables have names that Firmloop's checkpointer also uses.
      POSTGRES_URI: postgresql://firmloop:${POSTGRES_PASSWORD:?Set it in .env, in letters and digits}@postgres/langgraph
      FIRMLOOP_STORE: postgresql://firmloop:${POSTGRES_PASSWORD}@postgres/firmloop
      REDIS_URI: redis://redis:6379
      LANGGRAPH_POSTGRES_POOL_MAX_SIZE: 25
      # With OIDC, drop this line and the volume, and FIRMLOOP_TOKENS_FILE from .env.
      FIRMLOOP_TOKENS_FILE: /run/project/tokens.csv
    volumes: [".:/run/project:ro"] # The folder: a mounted file would keep a revoked token after most editors' saves.
    deploy: { replicas: 2 }
    restart: unless-stopped
    stop_grace_period: 60s
    # For your TLS proxy to balance over.
    ports: ["127.0.0.1:8123-8124:8000"]
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }

  postgres:
    image: pgvector/pgvector:pg16
    restart: unless-stopped
    environment:
      POSTGRES_USER: firmloop
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    configs: [{ source: databases, target: /docker-entrypoint-initdb.d/databases.sql }]
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck: { test: [CMD, pg_isready, -h, 127.0.0.1, -U, firmloop], interval: 2s, retries: 30 }

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]
    healthcheck: { test: [CMD, redis-cli, ping], interval: 2s, retries: 30 }

configs:
  databases:
    content: CREATE DATABASE langgraph;

volumes:
  postgres:
