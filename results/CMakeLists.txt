troupe_library(
  results
  SOURCES changes.cc comparison.cc curve.cc export.cc onnx_graph.cc onnx_policy.cc report.cc
          report_files.cc run_record.cc series.cc sheet.cc statistics.cc
  USES troupe_play)

troupe_embed(troupe_results report_html.h kReportHtml page/report.html)
troupe_embed(troupe_results report_css.h kReportCss page/report.css)
troupe_embed(troupe_results report_js.h kReportJs page/report.js)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/report.html page/report.css page/report.js)
