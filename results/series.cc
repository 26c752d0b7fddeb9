#include "results/series.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "core/log.h"
#include "core/setting_error.h"
#include "core/status.h"

namespace troupe {
namespace {

std::string Quoted(std::string_view text) {
  return absl::StrCat("\"", Printable(text.substr(0, 60)), "\"");
}

std::string Letters(std::string_view name) {
  std::string letters = absl::AsciiStrToLower(name);
  std::erase_if(letters, [](char c) { return absl::ascii_ispunct(c) || c == ' '; });
  return letters;
}

bool IsCounter(const std::string& name) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"", "envsteps", "episode", "episodes", "epoch", "globalstep", "index", "iteration", "rounds",
       "step", "steps", "time", "timestamp", "timestep", "timesteps", "unnamed0", "wallseconds",
       "walltime"});
  return std::ranges::count(kNames, Letters(name)) > 0;
}

// Case and punctuation matter only between namesakes.
absl::StatusOr<size_t> FindColumn(const Sheet& sheet, std::string_view column) {
  const std::vector<std::string>& names = sheet.columns();
  const auto same = [&](const std::string& name) { return name == column; };
  const auto alike = [&](const std::string& name) {
    return Letters(name) == Letters(column) && !Letters(name).empty();
  };
  if (std::ranges::count_if(names, same) == 1)
    return std::ranges::find_if(names, same) - names.begin();
  const int64_t count = std::ranges::count_if(names, alike);
  if (count == 1) return std::ranges::find_if(names, alike) - names.begin();
  if (count > 1)
    return InvalidArgument(sheet.name(), " has ", count, " columns named \"", column,
                           "\"; give the number of one, from 1");
  if (size_t number = 0; absl::SimpleAtoi(column, &number) && number >= 1 && number <= names.size())
    return number - 1;
  return InvalidArgument(sheet.name(), " has no column \"", column, "\"; ",
                         Printable(Suggest(column, names)));
}

absl::StatusOr<size_t> OnlyColumn(const Sheet& sheet) {
  const std::vector<std::string>& names = sheet.columns();
  if (names.size() == 1 && !IsCounter(names.front())) return 0;
  std::vector<bool> has_digits(names.size());
  TROUPE_RETURN_IF_ERROR(
      sheet.ForEachRow([&](int64_t /*line*/, absl::Span<const std::string> cells) {
        for (size_t i = 0; i < cells.size(); ++i)
          has_digits[i] = has_digits[i] || std::ranges::any_of(cells[i], absl::ascii_isdigit);
        return absl::OkStatus();
      }));
  std::vector<size_t> candidates;
  for (size_t i = 0; i < names.size(); ++i) {
    if (has_digits[i] && !IsCounter(names[i])) candidates.push_back(i);
  }
  if (candidates.size() == 1) return candidates.front();
  return InvalidArgument(
      sheet.name(),
      candidates.empty() ? " has numbers only in columns that count" : " has several columns",
      "; choose one with --column: ",
      Printable(absl::StrJoin(absl::MakeSpan(names).subspan(0, 100), ", ")),
      names == std::vector<std::string>{"1", "2"}
          ? ". If its commas are decimal marks, write points"
          : "");
}

// A column's numbers, which may all have a comma for their decimal mark.
class Notation {
 public:
  absl::StatusOr<double> Read(std::string cell) {
    const std::string as_written = cell;
    if (const size_t comma = cell.find(','); comma != std::string::npos) {
      with_comma_ = cell;
      surely_decimal_ |= cell.size() - comma != 4;
      cell[comma] = '.';
    } else {
      const size_t point = cell.find('.');
      if (point != std::string::npos) with_point_ = cell;
      surely_points_ |= point != std::string::npos && cell.size() - point != 4;
      has_hundreds_ |= point == std::string::npos && absl::StripPrefix(cell, "-").size() == 3;
    }
    double value = 0;
    if (!absl::SimpleAtod(cell, &value) || !std::isfinite(value))
      return InvalidArgument(
          Quoted(as_written),
          " is not a plain number; write it as in -1234.5, or leave the cell empty");
    if (std::abs(value) > kMost)
      return InvalidArgument(Quoted(as_written), " is past the limit of ", kMost);
    return value;
  }

  absl::Status Finish() const {
    if (!with_comma_.empty() && !(surely_decimal_ && with_point_.empty()))
      return Ambiguous("comma", with_comma_);
    return !with_point_.empty() && !surely_points_ && has_hundreds_
               ? Ambiguous("point", with_point_)
               : absl::OkStatus();
  }

 private:
  static absl::Status Ambiguous(std::string_view mark, std::string_view cell) {
    return InvalidArgument("the ", mark, " in ", Quoted(cell),
                           " may mark decimals or thousands; write every number as in 1234.5");
  }

  static constexpr double kMost = 1e100;  // so that squares are finite

  std::string with_comma_;
  bool surely_decimal_ = false;
  std::string with_point_;
  bool surely_points_ = false;
  bool has_hundreds_ = false;
};

// What a column that counts says about the rows.
class Order {
 public:
  absl::Status Note(const std::string& cell) {
    double count = 0;
    if (!absl::SimpleAtod(cell, &count)) {
      if (!last_ || std::ranges::any_of(cell, absl::ascii_isdigit)) return absl::OkStatus();
      return InvalidArgument("it has ", Quoted(cell),
                             " where the rows above have a count; if it is a total, remove it");
    }
    rises_ |= last_ && count > *last_;
    falls_ |= last_ && count < *last_;
    last_ = count;
    return absl::OkStatus();
  }

  bool IsBackwards() const { return falls_ && !rises_; }

 private:
  std::optional<double> last_;
  bool rises_ = false;
  bool falls_ = false;
};

}  // namespace

bool LooksSmoothed(absl::Span<const double> values) {
  double onward = 0;
  int64_t moves = 0;
  for (size_t i = 2; i < values.size(); ++i) {
    const double step = values[i] - values[i - 1];
    const double last = values[i - 1] - values[i - 2];
    // By sign, so that one jump does not decide. Steps of independent values turn two times in
    // three.
    onward += step * last > 0 ? 1 : 0;
    moves += step * last != 0 ? 1 : 0;
  }
  return moves >= 100 &&
         onward / static_cast<double>(moves) > 1.0 / 3 + 0.05 + 1.5 / std::sqrt(moves);
}

absl::StatusOr<Series> ReadSeries(const Sheet& sheet, std::string_view column) {
  TROUPE_ASSIGN_OR_RETURN(const size_t place,
                          column.empty() ? OnlyColumn(sheet) : FindColumn(sheet, column));
  const std::vector<std::string>& names = sheet.columns();
  const size_t counter = std::ranges::find_if(names, IsCounter) - names.begin();
  Series series{.column = names[place]};
  Notation notation;
  Order order;
  TROUPE_RETURN_IF_ERROR(
      sheet.ForEachRow([&](int64_t line, absl::Span<const std::string> cells) -> absl::Status {
        // Trainers log NaN until their first episode ends. Later it is a fault.
        if (cells[place].empty() || MeansMissing(cells[place]) ||
            (series.values.empty() && MeansNan(cells[place]))) {
          ++series.empty_cells;
          return absl::OkStatus();
        }
        if (counter < cells.size() && counter != place)
          TROUPE_RETURN_IF_ERROR(order.Note(cells[counter]));
        TROUPE_ASSIGN_OR_RETURN(series.values.emplace_back(), notation.Read(cells[place]));
        series.lines.push_back(line);
        return absl::OkStatus();
      }));
  if (series.values.empty())
    return InvalidArgument(sheet.name(), " has no value in column ", Quoted(series.column));
  if (order.IsBackwards())
    return InvalidArgument(sheet.name(), " has its latest ", Quoted(names[counter]),
                           " first; sort it the other way");
  TROUPE_RETURN_IF_ERROR(Annotate(notation.Finish(), sheet.name()));
  return series;
}

}  // namespace troupe
