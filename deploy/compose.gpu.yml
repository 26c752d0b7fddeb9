# docker compose -f docker-compose.yml -f deploy/compose.gpu.yml up --scale actor=16
services:
  learner:
    build: {target: learner-cuda}
    image: troupe-learner-cuda # or else the CPU's image would be taken for it
    pull_policy: build
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]
