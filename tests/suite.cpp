#include "tests/suite.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "tests/support/built.hpp"
#include "tests/support/generate.hpp"

namespace respool {

void PrintTo(Target target, std::ostream* out) { *out << name(target); }

namespace test {
namespace {

#ifdef _WIN32

// It has no sigaction.
struct LastWords {
  explicit LastWords(const std::string& /*text*/) {}
};

#else

// While it lives, a crash prints its text first, and then takes its usual course.
class LastWords {
 public:
  explicit LastWords(const std::string& text) {
    current = &text;
    struct sigaction action {};
    action.sa_handler = speak;
    for (const int signal : kSignals) sigaction(signal, &action, &previous[signal]);
  }
  LastWords(const LastWords&) = delete;
  LastWords& operator=(const LastWords&) = delete;
  ~LastWords() { restore(); }

 private:
  static constexpr std::array kSignals{SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};

  static void restore() {
    for (const int signal : kSignals) sigaction(signal, &previous[signal], nullptr);
  }
  static void speak(int /*signal*/) {
    [[maybe_unused]] const auto written = write(STDERR_FILENO, current->data(), current->size());
    restore();
  }

  static inline const std::string* current = nullptr;
  static inline std::array<struct sigaction, NSIG> previous{};
};

#endif

}  // namespace

void OnTarget::SetUp() {
  const List<Target> available = targets();
  if (std::find(available.begin(), available.end(), target()) == available.end()) {
    GTEST_SKIP() << "this build or CPU lacks " << name(target());
  }
}

testing::AssertionResult OnTarget::keeps_promises(const Case& c, const std::string& label) {
  const std::string call = "\n" + label + " on " + name(target()) + "\n" + describe(c) + "\n";
  const LastWords last_words(call);
  const std::string fault = broken_promise(c, target());
  if (fault.empty()) return testing::AssertionSuccess();
  return testing::AssertionFailure() << call << fault;
}

Outcome OnTarget::outcome_of(const Case& c) {
  const Result<Plan> plan = Plan::create(c.op, c.layouts, on_target());
  if (!plan) return {.status = plan.status()};
  EXPECT_EQ(plan->target(), target());
  return Stage(c).run_threaded(*plan);
}

Layout dense(DataType type, const Dims& shape, Channels channels) {
  const bool last = channels == Channels::last && shape.size() >= 2;
  return last ? channels_last(type, shape) : Layout{type, shape};
}

Case dense_case(const Operator& op, Tensor input, Channels channels) {
  Case c{.op = op, .input = std::move(input)};
  c.layouts.input = dense(c.input.type, c.input.shape, channels);
  c.layouts.output = dense(c.input.type, oracle::shape_of(op, c.input.shape), channels);
  return c;
}

Tensor noise(DataType type, const Dims& shape) {
  Tensor data(type, shape);
  Random random(data.size());
  const double least = type == DataType::uint8 ? 0 : -128;
  for (std::int64_t i = 0, n = data.size(); i < n; ++i) {
    data.set(i, random.real(least, least + 255));
  }
  return data;
}

void for_seeded_cases(std::int64_t usual, const std::function<void(const Case&)>& check) {
  for (std::size_t family = 0; family < kFamilyNames.size(); ++family) {
    for (std::int64_t index = 0; index < repetitions(usual); ++index) {
      const Case c = generate(static_cast<Family>(family), index);
      if (left_out_by(c.op, c.layouts) != nullptr) continue;
      SCOPED_TRACE(describe(c));
      check(c);
    }
  }
}

testing::AssertionResult fails_with(const Status& status, StatusCode code,
                                    const std::string& word) {
  const std::string message = status.message();
  if (status.code() == code && message.find(word) != std::string::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure()
         << "wanted code " << static_cast<int>(code) << " naming \"" << word << "\", got code "
         << static_cast<int>(status.code()) << ": \"" << message << '"';
}

}  // namespace test
}  // namespace respool
