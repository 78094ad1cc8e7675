// Holds the WebAssembly build to the oracle. RESPOOL_WASM_GUEST is the command that starts
// guest.cpp.
#include <cstdlib>
#include <stdexcept>

#include "tests/suite.hpp"
#include "tests/support/generate.hpp"
#include "tests/wasm/wire.hpp"

namespace respool::test {
namespace {

Request request_for(const Case& c, Target target) {
  const auto indices = std::as_bytes(std::span(c.input_indices));
  return {c.op,
          c.layouts,
          target,
          c.input.bytes,
          {indices.begin(), indices.end()},
          c.coordinates.bytes,
          c.u.bytes,
          c.v.bytes,
          c.v_after_u};
}

// It is shorter than `requests` if the guest crashed.
std::vector<Reply> ask_guest(std::vector<Request> requests) {
  const char* guest = std::getenv("RESPOOL_WASM_GUEST");
  if (guest == nullptr) throw std::runtime_error("RESPOOL_WASM_GUEST is not set");
  std::FILE* file = std::tmpfile();
  Wire out(file, Wire::Way::writes);
  for (Request& request : requests) out.carry(request);
  std::fseek(file, 0, SEEK_SET);
  // NOLINTNEXTLINE(bugprone-command-processor): whoever runs the test names the command.
  std::FILE* pipe = popen((guest + (" <&" + std::to_string(fileno(file)))).c_str(), "r");
  Wire in(pipe, Wire::Way::reads);
  std::vector<Reply> replies;
  while (in.ok()) in.carry(replies.emplace_back());
  replies.pop_back();
  EXPECT_EQ(pclose(pipe), 0);
  std::fclose(file);
  return replies;
}

Outcome outcome_of(const Case& c, const Reply& reply) {
  Outcome outcome{.output = {c.layouts.output.type, c.layouts.output.shape},
                  .indices = std::vector<std::int64_t>(reply.indices.size() / sizeof(std::int64_t)),
                  .stray_write = reply.stray_write};
  if (reply.code != StatusCode::ok) outcome.status = {reply.code, reply.message.c_str()};
  outcome.output.bytes = reply.output;
  std::copy(reply.indices.begin(), reply.indices.end(),
            reinterpret_cast<std::byte*>(outcome.indices.data()));
  return outcome;
}

// Calls `judge(case, outcome)`, which returns what is wrong, for each seeded case.
template <class Judge>
void check_seeded_cases(Target target, std::int64_t usual, Judge judge) {
  for (std::size_t family = 0; family < kFamilyNames.size(); ++family) {
    std::vector<Case> cases;
    std::vector<Request> requests;
    for (std::int64_t index = 0; index < repetitions(usual); ++index) {
      cases.push_back(generate(static_cast<Family>(family), index));
      requests.push_back(request_for(cases.back(), target));
    }
    const std::vector<Reply> replies = ask_guest(requests);
    EXPECT_EQ(replies.size(), cases.size()) << kFamilyNames[family];
    for (std::size_t i = 0, faults = 0; i < replies.size() && faults < 2; ++i) {
      std::string fault = judge(cases[i], outcome_of(cases[i], replies[i]));
      if (replies[i].target != target) fault += "the plan chose another target\n";
      if (fault.empty()) continue;
      ADD_FAILURE() << describe(cases[i]) << "\n" << fault << replies[i].message;
      ++faults;
    }
  }
}

TEST(Wasm, VectorsMeetTheOracle) {
  check_seeded_cases(Target::wasm, 600, [](const Case& c, const Outcome& outcome) {
    return wrong_answer(c.answer(), outcome);
  });
}

TEST(Wasm, TheScalarFallbackHasThisMachinesBits) {
  check_seeded_cases(Target::scalar, 100, [](const Case& c, const Outcome& outcome) {
    if (!matches_scalar(c.op, Target::scalar)) return wrong_answer(c.answer(), outcome);
    const Result<Plan> plan = Plan::create(c.op, c.layouts, {.target = Target::scalar});
    return different_bits(outcome, Stage(c).run_threaded(*plan));
  });
}

TEST(Wasm, RefusesWhatThirtyTwoBitsCannotAddress) {
  const Layout one{DataType::float32, {1, 1, 1, 1}};
  const Layout many{DataType::float32, {1, 1, 40000, 40000}};
  const Layout far_apart{DataType::float32, {1, 1, 2, 1}, {0, 0, std::int64_t{1} << 32, 0}};
  const std::vector<Reply> replies = ask_guest({{GlobalMaxPool{}, {many, one}},
                                                {Resize{.sizes = many.shape}, {one, many}},
                                                {GlobalMaxPool{}, {far_apart, one}}});
  ASSERT_EQ(replies.size(), 3U);
  for (const Reply& reply : replies) {
    EXPECT_TRUE(fails_with({reply.code, reply.message.c_str()}, StatusCode::unsupported,
                           "limit of 2^30 bytes"));
  }
}

}  // namespace
}  // namespace respool::test
