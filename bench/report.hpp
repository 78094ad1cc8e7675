// Prints Google Benchmark's results as one table per suite and target: a line per row, then the
// geometric means.
#pragma once

#include <benchmark/benchmark.h>

#include <cstddef>
#include <string>
#include <vector>

#include "suites.hpp"

namespace respool::bench {

// Benchmarks are named `suite:target:id`, and have a counter for each of the suite's columns.
class Report : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& context) override;
  void ReportRuns(const std::vector<Run>& runs) override;
  void Finalize() override;

  [[nodiscard]] std::size_t failures() const { return failures_; }

 private:
  struct Row {
    std::string id;
    std::vector<double> figures;
    std::string label;
  };

  void start_table(const std::string& title);
  void finish_table();
  void print_summary(const std::string& title, const std::string& id_pattern) const;
  void print_cliffs() const;
  void print_over(double limit) const;
  static void print(const Row& row);

  std::string title_;
  const Suite* suite_ = nullptr;
  std::vector<Row> rows_;
  std::size_t failures_ = 0;
};

}  // namespace respool::bench
