troupe_library(monitor SOURCES monitor.cc ppr.cc watch.cc USES troupe_rpc)
