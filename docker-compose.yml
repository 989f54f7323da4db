# The whole arena: `docker compose up --detach`. docs/compose.md is the manual.
name: spar

x-spar: &spar
  image: spar-arena
  pull_policy: never
  restart: unless-stopped
  read_only: true
  tmpfs: [/var/tmp]
  cap_drop: [ALL]
  security_opt: [no-new-privileges]
  logging: &logging
    driver: json-file
    options: {max-size: 10m, max-file: "3"}

x-site: &site
  <<: *spar
  env_file: [{path: .env, required: false}]
  environment:
    # Workers reach the site by the first two of these host names.
    SPAR_ALLOWED_HOSTS: site,worker-api,${SPAR_ALLOWED_HOSTS:-localhost}
  # Uploads are unpacked in /tmp, so it is a volume on disk and not a tmpfs.
  volumes: [data:/data, /tmp]
  networks: [default, database, workers]
  depends_on:
    prepare: {condition: service_completed_successfully}

x-health: &health
  interval: 30s
  timeout: 90s
  retries: 6
  start_period: 2m

services:
  site:
    <<: *site
    ports: ["${SPAR_LISTEN:-127.0.0.1:8000}:8000"]
    healthcheck: {<<: *health, interval: 5s, test: [CMD, spar-health, site]}

  # A second copy of the site for workers only, so that many visitors cannot delay their jobs.
  worker-api:
    <<: *site
    command: [gunicorn, -c, "python:arena.worker_api_server", --bind, "0.0.0.0:8000"]
    healthcheck: {<<: *health, interval: 5s, test: [CMD, spar-health, site]}

  scheduler:
    <<: *site
    command: [spar, manage, scheduler]
    healthcheck: {<<: *health, test: [CMD, spar-health, scheduler]}

  worker:
    <<: *spar
    command:
      - sh
      - -c
      - >-
        SPAR_BROKER_URL=$$(cat /secrets/worker/broker-url)
        exec spar worker --sandbox docker --cores 1
    environment:
      SPAR_SITE: http://worker-api:8000
      SPAR_WORKER_TOKEN_FILE: /secrets/worker/token
      SPAR_WORKER_CACHE: /tmp/cache
      SPAR_DOCKER_IMAGE: spar-runtime
      SPAR_DOCKER_RUNTIME: ${SPAR_DOCKER_RUNTIME:-}
      SPAR_LOG_LEVEL: ${SPAR_LOG_LEVEL:-INFO}
      # Docker would fill these in with the host's proxy and its password. No worker can reach it.
      HTTP_PROXY: ""
      http_proxy: ""
      HTTPS_PROXY: ""
      https_proxy: ""
      FTP_PROXY: ""
      ftp_proxy: ""
      ALL_PROXY: ""
      all_proxy: ""
    deploy: {replicas: "${SPAR_WORKERS:-2}"}
    # Root owns the Docker socket on every host, but the socket's group id differs between hosts.
    user: root
    cap_add: [DAC_OVERRIDE]
    # The clock needs the host's /proc to see how long a bot has waited for a CPU.
    pid: host
    volumes:
      - ${SPAR_DOCKER_SOCKET:-/var/run/docker.sock}:/var/run/docker.sock
      - worker-secrets:/secrets/worker:ro
      - /tmp
    networks: [workers]
    stop_grace_period: 30s
    healthcheck: {<<: *health, test: [CMD, spar-health, worker]}
    depends_on:
      worker-api: {condition: service_healthy}
      runtime: {condition: service_completed_successfully}

  postgres:
    image: ${POSTGRES_IMAGE:-postgres:17}
    restart: unless-stopped
    environment:
      POSTGRES_USER: spar
      POSTGRES_PASSWORD_FILE: /secrets/database/password
    volumes: [database:/var/lib/postgresql/data, database-secrets:/secrets/database:ro]
    networks: [database]
    shm_size: 256m
    logging: *logging
    # Check over TCP: the temporary server that creates the database listens only on a Unix socket.
    healthcheck: {<<: *health, interval: 3s, test: [CMD, pg_isready, -h, 127.0.0.1, -U, spar]}
    depends_on:
      secrets: {condition: service_completed_successfully}

  redis:
    image: ${REDIS_IMAGE:-redis:7}
    restart: unless-stopped
    command: [redis-server, /secrets/broker/redis.conf]
    volumes: [broker-secrets:/secrets/broker:ro]
    networks: [workers]
    logging: *logging
    healthcheck:
      <<: *health
      interval: 3s
      test: REDISCLI_AUTH=$$(cat /secrets/broker/password) redis-cli ping | grep -q PONG
    depends_on:
      secrets: {condition: service_completed_successfully}

  # The remaining services run once at each start, and then exit.
  secrets:
    <<: *spar
    build:
      context: .
      dockerfile: deploy/Dockerfile
      args: &base {BASE_IMAGE: "${BASE_IMAGE:-debian:12-slim}"}
    pull_policy: build
    restart: "no"
    command: [spar-secrets]
    volumes:
      - data:/data
      - database-secrets:/secrets/database
      - broker-secrets:/secrets/broker
      - worker-secrets:/secrets/worker
    network_mode: none

  prepare:
    <<: *site
    restart: "no"
    command: [spar, manage, prepare, --worker-token-file, /secrets/worker/token]
    volumes: [data:/data, /tmp, worker-secrets:/secrets/worker]
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_healthy}

  runtime:
    image: spar-runtime
    build: {context: sandbox, args: *base}
    pull_policy: build
    command: ["true"]
    network_mode: none

networks:
  database: {internal: true}
  workers: {internal: true}

volumes:
  data:
  database:
  database-secrets:
  broker-secrets:
  worker-secrets:
