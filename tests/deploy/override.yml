# What the tests change in docker-compose.yml.
services:
  secrets:
    build:
      args: {BASE_IMAGE: "${ARENA_BASE_IMAGE}"}
  # A developer's own settings must not reach the test.
  site: {env_file: !reset [], environment: {SPAR_PYTHON_INDEX: /data/wheels}}
  worker-api: {env_file: !reset [], environment: {SPAR_PYTHON_INDEX: /data/wheels}}
  prepare: {env_file: !reset []}
  scheduler:
    env_file: !reset []
    # The costly house bots' games would only slow the tests.
    environment: {SPAR_SEARCH_SHARE: "0"}
    # Docker waits for one interval before the first health check, and the usual one is 30 s.
    healthcheck: {interval: 8s}
  worker: {healthcheck: {interval: 3s}}
