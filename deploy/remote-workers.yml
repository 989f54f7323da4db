# Lets workers on other machines reach Redis. docs/compose.md says how to use it.
services:
  redis:
    ports: ["${SPAR_BROKER_LISTEN:?Set it to a private IP address and a port, such as 10.0.0.5:6379}:6379"]
    networks: [default, workers]
