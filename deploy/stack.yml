# The services of docker-compose.yml as a Swarm stack. See docs/hosts.md.
#
# Swarm publishes a port on every address of every node, so only Grafana has one, behind its password.
version: "3.8"

x-service: &service
  init: true
  read_only: true
  logging: &logging
    driver: json-file
    options: {max-size: 10m, max-file: "3"}

# Volumes belong to a node, so the services that have one stay on the node with this label.
x-at-home: &at-home
  placement: {constraints: [node.labels.troupe == home]}

x-until-finished: &until-finished
  endpoint_mode: dnsrr
  restart_policy: {condition: on-failure, delay: 1s}

x-ca: &ca {source: ca.crt, target: /keys/ca.crt}

services:
  learner:
    <<: *service
    image: ${TROUPE_IMAGES:-troupe}-learner
    environment:
      TROUPE_CONFIG: &config ${TROUPE_CONFIG:-../configs/spread_mappo.yaml}
      TROUPE_IN_SWARM: "true"
      TROUPE_SET: ${TROUPE_SET:-}
      TROUPE_RUN: ${TROUPE_RUN:-}
      TROUPE_LOG: ${TROUPE_LOG:-}
    configs: [{source: config, target: /config.yaml}]
    secrets:
      - *ca
      - {source: learner.crt, target: /keys/learner.crt}
      - {source: learner.key, target: /keys/learner.key, uid: "10001", mode: 0400}
    stop_grace_period: 2m
    volumes: ["runs:/runs"]
    deploy: {<<: [*at-home, *until-finished]}

  actor:
    <<: *service
    image: ${TROUPE_IMAGES:-troupe}-actor
    environment:
      TROUPE_LEARNER: learner:7410
      TROUPE_LOG: ${TROUPE_LOG:-}
    secrets:
      - *ca
      - {source: actor.crt, target: /keys/actor.crt}
      - {source: actor.key, target: /keys/actor.key, uid: "10001", mode: 0400}
    deploy: {<<: *until-finished, replicas: 4}

  league:
    <<: *service
    image: ${TROUPE_IMAGES:-troupe}-actor
    command: troupe league --listen 0.0.0.0:7413 --metrics 0.0.0.0:9413 --folder /pools
    environment:
      TROUPE_LOG: ${TROUPE_LOG:-}
    healthcheck:
      test: [CMD, troupe, health, league, "127.0.0.1:7413"]
    secrets:
      - *ca
      - {source: league.crt, target: /keys/league.crt}
      - {source: league.key, target: /keys/league.key, uid: "10001", mode: 0400}
    volumes: ["pools:/pools"]
    deploy: {<<: [*at-home, *until-finished]}

  monitor:
    <<: *service
    image: ${TROUPE_IMAGES:-troupe}-actor
    command: troupe monitor --listen 0.0.0.0:7411 --metrics 0.0.0.0:9411
    environment:
      TROUPE_LOG: ${TROUPE_LOG:-}
    healthcheck:
      test: [CMD, troupe, health, monitor, "127.0.0.1:7411"]
    secrets:
      - *ca
      - {source: monitor.crt, target: /keys/monitor.crt}
      - {source: monitor.key, target: /keys/monitor.key, uid: "10001", mode: 0400}
    deploy: *until-finished

  prometheus:
    image: ${TROUPE_IMAGES:-troupe}-prometheus
    logging: *logging
    volumes: ["prometheus:/prometheus"]
    deploy: {<<: *at-home, endpoint_mode: dnsrr}

  grafana:
    image: ${TROUPE_IMAGES:-troupe}-grafana
    logging: *logging
    ports: ["${GRAFANA_PORT:-3000}:3000"]
    secrets: [grafana-password]
    volumes: ["grafana:/var/lib/grafana"]
    deploy: *at-home

configs:
  config: {file: *config}

secrets:
  ca.crt: {file: "${TROUPE_KEYS:-../keys}/ca.crt"}
  learner.crt: {file: "${TROUPE_KEYS:-../keys}/learner.crt"}
  learner.key: {file: "${TROUPE_KEYS:-../keys}/learner.key"}
  actor.crt: {file: "${TROUPE_KEYS:-../keys}/actor.crt"}
  actor.key: {file: "${TROUPE_KEYS:-../keys}/actor.key"}
  league.crt: {file: "${TROUPE_KEYS:-../keys}/league.crt"}
  league.key: {file: "${TROUPE_KEYS:-../keys}/league.key"}
  monitor.crt: {file: "${TROUPE_KEYS:-../keys}/monitor.crt"}
  monitor.key: {file: "${TROUPE_KEYS:-../keys}/monitor.key"}
  grafana-password: {file: "${TROUPE_KEYS:-../keys}/grafana-password"}

volumes:
  runs:
  pools:
  prometheus:
  grafana:
