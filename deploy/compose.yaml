# Needs POSTGRES_PASSWORD, REDIS_PASSWORD and FLOWER_PASSWORD, in the environment or in deploy/.env.
# Two of them go into URLs, so use letters and digits only: openssl rand -hex 24
name: mtscore

x-mtscore: &mtscore
  image: mtscore
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}

x-settings: &settings
  MTSCORE_DB: postgresql://mtscore:${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}@postgres:5432/mtscore
  MTSCORE_BROKER: redis://:${REDIS_PASSWORD:?set REDIS_PASSWORD}@redis:6379/0

x-health: &health
  interval: 30s
  timeout: 20s
  retries: 3
  start_period: 90s
  start_interval: 2s

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    command: [postgres, -c, max_connections=300, -c, max_wal_size=4GB]
    environment:
      POSTGRES_USER: mtscore
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}
    ports: ["${BIND_ADDRESS:-127.0.0.1}:5432:5432"]
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      <<: *health
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, mtscore]

  redis:
    image: redis:7
    restart: unless-stopped
    user: redis
    # The password goes in on standard input, since any user of the host can read a process's arguments.
    command:
      - sh
      - -c
      - |
        exec redis-server - --appendonly yes --maxmemory-policy noeviction <<END
        requirepass $$REDISCLI_AUTH
        END
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set REDIS_PASSWORD}
    ports: ["${BIND_ADDRESS:-127.0.0.1}:6379:6379"]
    volumes: ["redis:/data"]
    healthcheck:
      <<: *health
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]

  # More of them: docker compose up --detach --scale worker=8
  worker:
    <<: *mtscore
    command: [worker, --concurrency, "${WORKER_PROCESSES:-2}"]
    environment: *settings
    stop_grace_period: 60s
    healthcheck:
      <<: *health
      test: [CMD, mtscore, doctor, --worker-here]

  flower:
    <<: *mtscore
    command: [flower, --host, 0.0.0.0]
    environment:
      <<: *settings
      MTSCORE_FLOWER_AUTH: ops:${FLOWER_PASSWORD:?set FLOWER_PASSWORD}
    ports: ["${BIND_ADDRESS:-127.0.0.1}:5555:5555"]
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:5555/healthcheck')"]

volumes:
  postgres:
  redis:
