# A disk small enough to fill, and a container that keeps it mounted and can damage it.
services:
  disk:
    image: troupe-stand-in:base
    command: sleep infinity
    network_mode: none
    stop_signal: SIGKILL
    volumes: ["runs:/runs"]

volumes:
  runs:
    driver_opts: {type: tmpfs, device: tmpfs, o: "size=64m,uid=10001"}
