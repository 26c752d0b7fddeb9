# Laid over deploy/compose.actors.yml, to stand for another host.
networks:
  default: {name: troupe-test-far, external: true}
