troupe_library(results SOURCES export.cc onnx_graph.cc onnx_policy.cc USES troupe_play)
