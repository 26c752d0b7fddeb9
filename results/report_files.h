// A report as a page and as spreadsheets. Whatever users named stays text in both.
#pragma once

#include <string>

#include "core/json.h"

namespace troupe {

// Each takes {"metric", "notes", "sections"}, with the sections from Summarize.

// One HTML file that fetches nothing.
std::string ReportPage(const Json& report);

std::string ScoresCsv(const Json& report);
std::string RunsCsv(const Json& report);
std::string CurvesCsv(const Json& report);

}  // namespace troupe
