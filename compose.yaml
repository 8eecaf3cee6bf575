# Needs a clerkwell.toml beside it, and two passwords in .env. docs/running.md has the steps.
name: clerkwell

x-clerkwell: &clerkwell
  build: .
  restart: unless-stopped
  init: true
  stop_grace_period: 30s
  environment:
    CLERKWELL_DATABASE_URL: postgresql://clerkwell:${POSTGRES_PASSWORD:?set it in .env}@postgres/clerkwell
    CLERKWELL_REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis/0
    CLERKWELL_TOOLBOX_URL: http://toolbox:8001/mcp
    CLERKWELL_PUBLIC_URL: ${PUBLIC_URL:-http://127.0.0.1:8000}
  volumes:
    - home:/var/lib/clerkwell
  configs:
    - source: settings
      target: /var/lib/clerkwell/clerkwell.toml
  depends_on:
    migrate: { condition: service_completed_successfully }
    redis: { condition: service_healthy }

x-often: &often
  interval: 5s
  start_period: 60s

services:
  postgres:
    image: postgres:18
    restart: unless-stopped
    environment:
      POSTGRES_USER: clerkwell
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - postgres:/var/lib/postgresql
    healthcheck:
      <<: *often
      test: [CMD, pg_isready, --host=127.0.0.1, --username=clerkwell]

  redis:
    image: valkey/valkey:9
    restart: unless-stopped
    command: [valkey-server, --save, "", --requirepass, "${REDIS_PASSWORD:?set it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    healthcheck:
      <<: *often
      test: [CMD-SHELL, valkey-cli ping | grep -q PONG]

  migrate:
    <<: *clerkwell
    command: [migrate]
    restart: "no"
    depends_on:
      postgres: { condition: service_healthy }

  front-door:
    <<: *clerkwell
    command: [serve, --host, 0.0.0.0]
    ports:
      - 127.0.0.1:8000:8000
      - 127.0.0.1:18000:18000
    healthcheck:
      <<: *often
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/readyz')"]

  toolbox:
    <<: *clerkwell
    command: [toolbox, --host, 0.0.0.0]
    healthcheck:
      <<: *often
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8001/healthz')"]

  worker:
    <<: *clerkwell
    command: [worker]
    depends_on:
      toolbox: { condition: service_healthy }

configs:
  settings:
    file: clerkwell.toml

volumes:
  home:
  postgres:
