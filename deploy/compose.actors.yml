# Adds this host's actors to a run elsewhere. See docs/hosts.md.
#
#   TROUPE_LEARNER=HOST:7410 docker compose -f deploy/compose.actors.yml up --scale actor=8
name: troupe-actors

services:
  actor:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      target: actor
      args: [BUILD_IMAGE, BASE_IMAGE]
    environment:
      TROUPE_LEARNER: ${TROUPE_LEARNER:?set it to the learner's HOST:PORT}
      TROUPE_LOG:
    # Only its owner can read the key.
    user: ${TROUPE_USER:?set it to the owner of the keys, as id -u prints it}
    volumes:
      - {type: bind, source: "${TROUPE_KEYS:-../keys}", target: /keys, read_only: true, bind: {create_host_path: false}}
    init: true
    read_only: true
    restart: on-failure
    cap_drop: [ALL]
    security_opt: [no-new-privileges]
    logging:
      driver: json-file
      options: {max-size: 10m, max-file: "3"}
