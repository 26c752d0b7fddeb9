troupe_library(actor SOURCES actor.cc session.cc USES troupe_play troupe_rpc)
