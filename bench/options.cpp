#include "options.hpp"

#include <getopt.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdio>
#include <span>
#include <stdexcept>
#include <string_view>

#include "layer.hpp"

namespace respool::bench {
namespace {

constexpr std::array<option, 8> kFlags{{{"filter", required_argument, nullptr, 'f'},
                                        {"target", required_argument, nullptr, 't'},
                                        {"random", required_argument, nullptr, 'r'},
                                        {"seed", required_argument, nullptr, 's'},
                                        {"quick", no_argument, nullptr, 'q'},
                                        {"describe", no_argument, nullptr, 'd'},
                                        {"check", no_argument, nullptr, 'c'},
                                        {}}};

Target available_target(const std::string& text) {
  const Result<Target> target = parse<Target>(text);
  require(target.status());
  const Layout probe{DataType::float32, {1, 1, 1}};
  require(Plan::create(GlobalMaxPool{}, {probe, probe}, {.target = *target}).status());
  return *target;
}

int whole_number(const std::string& flag, const std::string& text, int least) {
  int number = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  if (error != std::errc() || stop != end || number < least) {
    throw std::runtime_error(flag + " is " + text + "; it must be a whole number, " +
                             std::to_string(least) + " or more");
  }
  return number;
}

const Suite* named_suite(const std::string& name) {
  const auto suite = std::ranges::find(suites(), name, &Suite::name);
  if (suite == suites().end()) {
    throw std::runtime_error("there is no suite '" + name + "'; --help lists them");
  }
  return &*suite;
}

std::vector<const Suite*> default_suites(const Options& options) {
  if (options.quick || options.random_count) return {named_suite("rows")};
  std::vector<const Suite*> chosen;
  for (const Suite& suite : suites()) {
    if (suite.scope != Scope::on_request) chosen.push_back(&suite);
  }
  return chosen;
}

}  // namespace

Options parse_options(int argc, char** argv) {
  Options options;
  const char* letters = "f:t:r:s:qdc";
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread has started.
  for (int flag = 0; (flag = getopt_long(argc, argv, letters, kFlags.data(), nullptr)) != -1;) {
    if (flag == '?') throw std::runtime_error("--help lists the options");
    if (flag == 'f') options.filter = optarg;
    if (flag == 't') options.target = available_target(optarg);
    if (flag == 'r') options.random_count = whole_number("--random", optarg, 1);
    if (flag == 's') options.seed = whole_number("--seed", optarg, 0);
    options.quick |= flag == 'q';
    options.describe |= flag == 'd';
    options.check |= flag == 'c';
  }
  for (const char* name : std::span(argv + optind, argv + argc)) {
    options.suites.push_back(named_suite(name));
  }
  if (options.suites.empty()) options.suites = default_suites(options);
  if (options.seed && !options.random_count) throw std::runtime_error("--seed needs --random");
  if (options.random_count && std::ranges::count(options.suites, named_suite("fused")) > 0) {
    throw std::runtime_error("random layers have no preprocessing for the suite 'fused'");
  }
  return options;
}

void print_usage() {
  std::printf(
      "usage: respool_bench [OPTION...] [SUITE...]\n"
      "  -f, --filter REGEX  only the rows whose id matches\n"
      "  -t, --target NAME   only this target\n"
      "  -r, --random COUNT  random layers in place of a suite's rows; the default is `rows`\n"
      "  -s, --seed N        of the random layers (default: 0)\n"
      "  -q, --quick         shorter timings on the best target; the default suite is `rows`\n"
      "  -d, --describe      print each plan's description\n"
      "  -c, --check         check the outputs, with the fewest possible timed calls\n"
      "Google Benchmark's flags work too, such as --benchmark_out=FILE for JSON.\n\n"
      "Suites (* runs only when named):\n");
  for (const Suite& suite : suites()) {
    std::printf("  %-8s%s %s\n", suite.name, suite.scope == Scope::on_request ? "*" : " ",
                suite.question);
  }
}

}  // namespace respool::bench
