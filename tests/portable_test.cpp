// The stand-ins for a compiler's extensions, against the extensions themselves.
#include "tables/two_words.hpp"
#include "tests/suite.hpp"
#include "tests/support/random.hpp"

namespace respool::test {
namespace {

struct Twins {
  __int128_t built_in = 0;
  TwoWords portable;
};

// Long runs of ones and zeros find the carries.
Twins random_twins(Random& random, std::int64_t bits) {
  Twins twins;
  for (int bit = 1; bits > 0; --bits, bit ^= random.one_in(8) ? 1 : 0) {
    twins = {2 * twins.built_in + bit, (twins.portable << 1) + bit};
  }
  return random.one_in(2) ? twins : Twins{-twins.built_in, -twins.portable};
}

bool agree(TwoWords portable, __int128_t built_in) {
  const TwoWords high = static_cast<std::int64_t>(built_in >> 64);
  return portable == (high << 64) + static_cast<std::uint64_t>(built_in);
}

TEST(TwoWords, ComputeAsABuiltInInteger) {
  Random random(1);
  for (int i = 0; i < 5000; ++i) {
    const std::int64_t bits = random.between(1, 125);
    const auto [a, x] = random_twins(random, bits);
    const auto [b, y] = random_twins(random, random.between(1, 125));
    const auto [c, z] = random_twins(random, 126 - bits);
    ASSERT_TRUE(agree(x + y, a + b) && agree(x - y, a - b) && agree(x * z, a * c)) << i;
    ASSERT_TRUE(agree(x / y, a / b) && agree(x % y, a % b)) << i;
    ASSERT_EQ(x < y, a < b) << i;
    ASSERT_EQ(static_cast<double>(x), static_cast<double>(a)) << i;
    ASSERT_EQ(static_cast<std::int64_t>(x), static_cast<std::int64_t>(a)) << i;
  }
}

// (1 + 2^-12)^2 lies on a tie of float32's, which a far smaller term must break.
TEST(Portable, AScaleAndABiasRoundOnce) {
  constexpr float kFactor = 1 + 0x1p-12F;
  for (const float bias : {0x1p-80F, -0x1p-80F}) {
    const Layout one{DataType::float32, {1}};
    float y = 0;
    const Resize op{.sizes = {1}, .channel_scale = {&kFactor, 1}, .channel_bias = {&bias, 1}};
    ASSERT_TRUE(run(op, {&kFactor, one}, {&y, one}, {.target = Target::scalar}));
    EXPECT_EQ(y, 1 + 0x1p-11F + (bias > 0 ? 0x1p-23F : 0));
  }
}

}  // namespace
}  // namespace respool::test
