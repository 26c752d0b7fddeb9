troupe_library(actor SOURCES actor.cc cloakroom.cc session.cc USES troupe_play troupe_rpc)
