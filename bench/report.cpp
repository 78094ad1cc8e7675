#include "report.hpp"

#include <algorithm>
#include <cstdio>
#include <functional>
#include <span>
#include <string_view>

namespace respool::bench {
namespace {

constexpr int kIdWidth = 46;
constexpr std::size_t kWorstShown = 30;

std::string_view series_of(std::string_view id) { return id.substr(0, id.rfind('/')); }

}  // namespace

bool Report::ReportContext(const Context& context) {
  PrintBasicContext(&GetErrorStream(), context);
  return true;
}

void Report::ReportRuns(const std::vector<Run>& runs) {
  for (const Run& run : runs) {
    if (run.run_type != Run::RT_Iteration) continue;
    const std::string& name = run.run_name.function_name;
    const std::size_t colon = name.rfind(':');
    if (name.substr(0, colon) != title_) start_table(name.substr(0, colon));
    Row row{name.substr(colon + 1), {}, run.report_label};
    if (run.counters.empty()) {
      std::printf("%-*s FAILED: %s\n", kIdWidth, row.id.c_str(), row.label.c_str());
      ++failures_;
      continue;
    }
    for (const std::string& column : suite_->columns)
      row.figures.push_back(run.counters.at(column));
    if (row.figures[0] < suite_->shortest) continue;
    if (!suite_->is_sweep) print(row);
    rows_.push_back(row);
  }
}

void Report::Finalize() { finish_table(); }

void Report::start_table(const std::string& title) {
  finish_table();
  title_ = title;
  suite_ = &*std::ranges::find(suites(), title.substr(0, title.find(':')), &Suite::name);
  std::printf("\n%s - %s\n%-*s", title.c_str(), suite_->question, kIdWidth, "");
  for (const std::string& column : suite_->columns) std::printf(" %10s", column.c_str());
  std::printf("\n");
  std::fflush(stdout);
}

void Report::finish_table() {
  if (rows_.empty()) return;
  if (suite_->limit) {
    print_over(*suite_->limit);
  } else if (suite_->is_sweep) {
    print_cliffs();
  }
  print_summary("all", "");
  print_summary("float32", "/float32");
  std::vector<double> verdicts(rows_.size());
  std::ranges::transform(rows_, verdicts.begin(),
                         [](const Row& row) { return row.figures.back(); });
  const auto [least, greatest] = std::ranges::minmax(verdicts);
  std::printf("%s: least %.2f, median %.2f, greatest %.2f\n", suite_->columns.back().c_str(), least,
              median(verdicts), greatest);
  rows_.clear();
}

void Report::print_summary(const std::string& title, const std::string& id_pattern) const {
  std::vector<std::vector<double>> columns(suite_->columns.size());
  for (const Row& row : rows_) {
    if (row.id.find(id_pattern) == std::string::npos) continue;
    for (std::size_t i = 0; i < columns.size(); ++i) columns[i].push_back(row.figures[i]);
  }
  if (columns[0].empty()) return;
  Row means{
      "geometric mean, " + title + " (" + std::to_string(columns[0].size()) + " rows)", {}, ""};
  for (const auto& column : columns) means.figures.push_back(geometric_mean(column));
  print(means);
}

void Report::print_cliffs() const {
  const auto print_worst = [](std::vector<Row> rows) {
    std::ranges::sort(rows, std::greater(), [](const Row& row) { return row.figures.back(); });
    for (const Row& row : std::span(rows).first(std::min(rows.size(), kWorstShown))) print(row);
  };
  print_worst(rows_);
  std::vector<Row> steps;
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    const double cost = rows_[i].figures.back();
    double cheapest = cost;
    for (const std::size_t near : {i - 1, i + 1}) {
      if (near >= rows_.size() || series_of(rows_[near].id) != series_of(rows_[i].id)) continue;
      cheapest = std::min(cheapest, rows_[near].figures.back());
    }
    steps.emplace_back(rows_[i]).figures.push_back(cost / cheapest);
  }
  std::printf("The steepest steps; the last column is the cost over the cheaper neighbour's.\n");
  print_worst(steps);
}

void Report::print_over(double limit) const {
  std::vector<Row> over = rows_;
  std::erase_if(over, [&](const Row& row) { return row.figures.back() <= limit; });
  std::ranges::sort(over, std::greater(), [](const Row& row) { return row.figures.back(); });
  for (const Row& row : over) print(row);
  std::printf("%zu of %zu rows are over %g.\n", over.size(), rows_.size(), limit);
}

void Report::print(const Row& row) {
  std::printf("%-*s", kIdWidth, row.id.c_str());
  for (const double figure : row.figures) std::printf(" %10.*f", figure < 100 ? 2 : 0, figure);
  std::printf("%s%s\n", row.label.empty() ? "" : "  ", row.label.c_str());
  std::fflush(stdout);
}

}  // namespace respool::bench
