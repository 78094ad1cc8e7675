// Checks that respool still knows NaN and infinity in a host that does not. This file is compiled
// with fast math, so it handles both only as bits.
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <respool/respool.hpp>
#include <string_view>

#if !__FINITE_MATH_ONLY__
#error "respool has turned off its host's fast math."
#endif

namespace {

constexpr std::uint32_t kOne = 0x3F800000;
constexpr std::uint32_t kHalf = 0x3F000000;
constexpr std::uint32_t kInfinity = 0x7F800000;
constexpr std::uint32_t kNan = 0x7FC00000;

bool maximum_keeps_nan(respool::Target target) {
  const std::array input{kOne, kNan, kHalf};
  std::uint32_t output = 0;
  const respool::Status status =
      respool::run(respool::GlobalMaxPool{}, {input.data(), {.shape = {1, 1, 3}}},
                   {&output, {.shape = {1, 1, 1}}}, {.target = target});
  return status && (output & 0x7FFFFFFF) > kInfinity;
}

bool refuses_cubic_coefficient(std::uint32_t bits) {
  respool::Resize resize{.sizes = {4}, .mode = respool::ResizeMode::cubic};
  std::memcpy(&resize.cubic_coeff_a, &bits, sizeof bits);
  const auto plan = respool::Plan::create(resize, {{.shape = {2}}, {.shape = {4}}});
  return !plan && std::string_view(plan.status().message()).ends_with("must be finite");
}

bool expect(bool holds, const char* what) {
  std::printf("%s: %s\n", holds ? "ok" : "FAILED", what);
  return holds;
}

}  // namespace

// Unoptimised, this gives the linker copies of the standard library's inline functions that were
// compiled with fast math. It takes those for respool too, if respool calls them.
bool is_ordinary(float narrow, double wide) {
  return std::isfinite(narrow) && std::isfinite(wide) && !std::isnan(narrow) && !std::isnan(wide);
}

int main() {
  bool passed = expect(refuses_cubic_coefficient(kNan), "a NaN attribute is refused");
  passed &= expect(refuses_cubic_coefficient(kInfinity), "an infinite attribute is refused");
  for (const respool::Target target : respool::targets()) {
    std::printf("On %s, ", respool::name(target));
    passed &= expect(maximum_keeps_nan(target), "max(1, NaN, 0.5) is NaN");
  }
  return passed ? 0 : 1;
}
