# docker stack deploy -c deploy/stack.yml -c deploy/stack.gpu.yml troupe
version: "3.8"

services:
  learner:
    image: ${TROUPE_IMAGES:-troupe}-learner-cuda
    deploy:
      placement: {constraints: [node.labels.troupe == home, node.labels.gpu == true]}
