troupe_library(
  envs
  SOURCES params.cc registry.cc
          mpe/particle_env.cc mpe/simple_adversary.cc mpe/simple_push.cc mpe/simple_reference.cc
          mpe/simple_speaker_listener.cc mpe/simple_spread.cc mpe/simple_tag.cc mpe/world.cc
          probe/wait.cc
  USES troupe_core)
