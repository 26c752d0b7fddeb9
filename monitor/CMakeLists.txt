troupe_library(detectors SOURCES cusum.cc detector.cc ppr.cc watch.cc USES troupe_core)
troupe_library(monitor SOURCES desk.cc monitor.cc USES troupe_detectors troupe_rpc)
