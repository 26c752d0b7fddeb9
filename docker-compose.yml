# docker compose up --scale actor=4, and then open http://localhost:3000. See docs/cluster.md.
name: troupe

x-build: &build
  context: .
  dockerfile: deploy/Dockerfile
  args: [BUILD_IMAGE, BASE_IMAGE, PROMETHEUS_IMAGE, GRAFANA_IMAGE]

x-container: &container
  cap_drop: [ALL]
  security_opt: [no-new-privileges]
  logging:
    driver: json-file
    options: {max-size: 10m, max-file: "3"}

# These exit with 0 when training has finished, and then stay down.
x-service: &service
  <<: *container
  init: true
  read_only: true
  restart: on-failure
  depends_on: &after-keys
    keys: {condition: service_completed_successfully}

services:
  keys:
    <<: *container
    build: {<<: *build, target: actor}
    command: make-keys
    healthcheck: {disable: true}
    network_mode: none
    read_only: true
    tmpfs: [/tmp]
    volumes:
      - learner-keys:/volumes/learner
      - actor-keys:/volumes/actor
      - league-keys:/volumes/league
      - monitor-keys:/volumes/monitor
      - operator-keys:/volumes/operator
      - grafana-password:/volumes/grafana

  learner:
    <<: *service
    build: {<<: *build, target: learner}
    environment:
      TROUPE_CONFIG: &config ${TROUPE_CONFIG:-configs/spread_mappo.yaml}
      TROUPE_SET:
      TROUPE_RUN:
      TROUPE_LOG:
    configs: [{source: config, target: /config.yaml}]
    ports: ["${TROUPE_LISTEN:-127.0.0.1:7410}:7410"]
    stop_grace_period: 2m # to finish an update and save
    volumes: ["learner-keys:/keys:ro", "runs:/runs"]

  actor:
    <<: *service
    build: {<<: *build, target: actor}
    environment:
      TROUPE_LEARNER: learner:7410
      TROUPE_LOG:
    volumes: ["actor-keys:/keys:ro"]

  league:
    <<: *service
    build: {<<: *build, target: actor}
    command: troupe league --listen 0.0.0.0:7413 --metrics 0.0.0.0:9413 --folder /pools
    environment:
      TROUPE_LOG:
    healthcheck:
      test: [CMD, troupe, health, league, "127.0.0.1:7413"]
    volumes: ["league-keys:/keys:ro", "pools:/pools"]

  monitor:
    <<: *service
    build: {<<: *build, target: actor}
    command: troupe monitor --listen 0.0.0.0:7411 --metrics 0.0.0.0:9411
    environment:
      TROUPE_LOG:
    healthcheck:
      test: [CMD, troupe, health, monitor, "127.0.0.1:7411"]
    volumes: ["monitor-keys:/keys:ro"]

  prometheus:
    <<: *container
    build: {<<: *build, target: prometheus}
    ports: ["127.0.0.1:${PROMETHEUS_PORT:-9090}:9090"]
    restart: unless-stopped
    volumes: ["prometheus:/prometheus"]

  grafana:
    <<: *container
    build: {<<: *build, target: grafana}
    depends_on: *after-keys
    environment:
      # Whoever is on this machine may look. Editing needs the password.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
    ports: ["127.0.0.1:${GRAFANA_PORT:-3000}:3000"]
    restart: unless-stopped
    volumes: ["grafana:/var/lib/grafana", "grafana-password:/run/secrets:ro"]

configs:
  config: {file: *config}

volumes:
  runs:
  pools:
  prometheus:
  grafana:
  grafana-password:
  learner-keys:
  actor-keys:
  league-keys:
  monitor-keys:
  operator-keys:
