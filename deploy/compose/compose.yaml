# A coordinator and eight nodes. In this folder: docker compose up --build
# The dashboard is at http://127.0.0.1:7401. It takes any user name, and this password:
#   docker compose exec coordinator oddout status /etc/oddout/fleet.yaml --token
x-common: &common
  image: ${ODDOUT_IMAGE:-oddout}
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: {driver: json-file, options: {max-size: 10m, max-file: "3"}}
  environment: {ODDOUT_KEY_FILE: /var/lib/oddout-keys/fleet.key}

x-node: &node
  <<: *common
  restart: unless-stopped
  depends_on: [coordinator]
  volumes: [".:/etc/oddout:ro", "keys:/var/lib/oddout-keys:ro"]
  # A container's host name is its node's name.
  command: [sh, -c, "exec oddout-node /etc/oddout/fleet.yaml $$HOSTNAME"]
  healthcheck:
    test: oddout doctor /etc/oddout/fleet.yaml --alive $$HOSTNAME
    interval: 10s

services:
  # Makes the fleet's key on the first start.
  keys:
    <<: *common
    build:
      context: ../..
      dockerfile: deploy/Dockerfile
      args: {BASE: "${ODDOUT_BASE:-debian:12-slim}"}
    network_mode: none
    volumes: ["keys:/var/lib/oddout-keys"]
    command: [sh, -c, "test -f $$ODDOUT_KEY_FILE || oddout keygen $$ODDOUT_KEY_FILE"]

  coordinator:
    <<: *common
    restart: unless-stopped
    depends_on: {keys: {condition: service_completed_successfully}}
    volumes: [".:/etc/oddout:ro", "keys:/var/lib/oddout-keys:ro", "store:/var/lib/oddout"]
    command: oddout-coordinator /etc/oddout/fleet.yaml --store /var/lib/oddout/oddout.db --http 0.0.0.0:7401
    ports: ["127.0.0.1:${ODDOUT_PORT:-7401}:7401"]
    healthcheck:
      test: oddout doctor /etc/oddout/fleet.yaml --alive coordinator
      interval: 10s

  gw1: {<<: *node, hostname: gw1}
  gw2: {<<: *node, hostname: gw2}
  gw3: {<<: *node, hostname: gw3}
  gw4: {<<: *node, hostname: gw4}
  gw5: {<<: *node, hostname: gw5}
  gw6: {<<: *node, hostname: gw6}
  gw7: {<<: *node, hostname: gw7}
  gw8: {<<: *node, hostname: gw8}

volumes:
  keys:
  store:
