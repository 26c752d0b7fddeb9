# Swaps the cluster's actors for those of the Dockerfile beside this. From the repository's root:
#   docker compose build actor
#   docker compose -f docker-compose.yml -f examples/python/compose.yml up --build --scale actor=4
services:
  actor:
    image: troupe-actor-mine
    build: !override {context: examples/python, args: [ACTOR_IMAGE]}
    tmpfs: [/tmp]
  learner:
    environment:
      TROUPE_CONFIG: doors_mappo
      TROUPE_SET: env.name=pettingzoo:./doors.py ${TROUPE_SET:-}

configs:
  config: {file: configs/doors_mappo.yaml}
