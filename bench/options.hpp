// The benchmark's command line.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "respool/respool.hpp"
#include "suites.hpp"

namespace respool::bench {

struct Options {
  std::vector<const Suite*> suites{};
  std::string filter{};
  std::optional<Target> target{};
  std::optional<int> random_count{};
  std::optional<int> seed{};
  bool quick = false;
  bool describe = false;
  bool check = false;
};

// Throws std::runtime_error for an argument that it does not know.
Options parse_options(int argc, char** argv);
void print_usage();

}  // namespace respool::bench
