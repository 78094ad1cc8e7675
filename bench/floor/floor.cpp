#include "floor/floor.hpp"

#include <algorithm>
#include <chrono>
#include <cstdint>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "floor/floor.cpp"
#include <hwy/foreach_target.h>  // IWYU pragma: keep
// foreach_target.h comes first.
#include <hwy/cache_control.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace respool::bench::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t kLine = 64;
constexpr std::size_t kPrefetchBytes = 16 * kLine;
using Tag = hn::CappedTag<std::uint8_t, kLine>;
using Vector = hn::Vec<Tag>;

// Returns the exclusive or of the lines, so that no load can be dropped.
template <bool kPrefetch>
HWY_INLINE Vector read_lines(const std::byte*& cursor, std::size_t lines) {
  const Tag tag;
  Vector sum = hn::Zero(tag);
  HWY_UNROLL(4)
  for (; lines > 0; --lines, cursor += kLine) {
    const auto* line = reinterpret_cast<const std::uint8_t*>(cursor);
    if constexpr (kPrefetch) hwy::Prefetch(line + kPrefetchBytes);
    Vector mixed = hn::Load(tag, line);
    for (std::size_t i = hn::Lanes(tag); i < kLine; i += hn::Lanes(tag)) {
      mixed = hn::Xor(mixed, hn::Load(tag, line + i));
    }
    sum = hn::Xor(sum, mixed);
  }
  return sum;
}

template <bool kPrefetch>
HWY_INLINE void write_lines(Vector value, std::byte*& cursor, std::size_t lines) {
  const Tag tag;
  HWY_UNROLL(4)
  for (; lines > 0; --lines, cursor += kLine) {
    auto* line = reinterpret_cast<std::uint8_t*>(cursor);
    if constexpr (kPrefetch) hwy::Prefetch(line + kPrefetchBytes);
    for (std::size_t i = 0; i < kLine; i += hn::Lanes(tag)) hn::Store(value, tag, line + i);
  }
}

// Deals a stream's lines out evenly over the turns, with no division in the loop.
class Share {
 public:
  Share(std::size_t bytes, std::size_t turns)
      : step_(((bytes / kLine << kFractionBits) + turns - 1) / turns) {}

  std::size_t next() {
    const std::uint64_t before = position_ >> kFractionBits;
    position_ += step_;
    return (position_ >> kFractionBits) - before;
  }

 private:
  static constexpr int kFractionBits = 32;
  std::uint64_t step_;
  std::uint64_t position_ = 0;
};

template <bool kPrefetch>
void take_turns(const Traffic& traffic, std::size_t turns) {
  const std::byte* input = traffic.input.data();
  std::byte* output = traffic.output.data();
  std::byte* indices = traffic.indices.data();
  Share input_share(traffic.input.size(), turns);
  Share output_share(traffic.output.size(), turns);
  Share index_share(traffic.indices.size(), turns);
  const Vector filler = hn::Iota(Tag(), 1);
  Vector sum = hn::Zero(Tag());
  for (; turns > 0; --turns) {
    sum = hn::Xor(sum, read_lines<kPrefetch>(input, input_share.next()));
    write_lines<kPrefetch>(filler, output, output_share.next());
    write_lines<kPrefetch>(filler, indices, index_share.next());
  }
  [[maybe_unused]] const volatile bool sink = hn::AllTrue(Tag(), hn::Eq(sum, filler));
}

void move_bytes(const Traffic& traffic, Floor::Pattern pattern) {
  const std::size_t lines = std::min(traffic.input.size(), traffic.output.size()) / kLine;
  const std::size_t turns = pattern.lines_per_turn == 0 ? 1 : 1 + lines / pattern.lines_per_turn;
  pattern.prefetch ? take_turns<true>(traffic, turns) : take_turns<false>(traffic, turns);
}

}  // namespace respool::bench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace respool::bench {

HWY_EXPORT(move_bytes);

Floor::Floor(const Traffic& traffic) : traffic_(traffic) {
  using Clock = std::chrono::steady_clock;
  constexpr int kTrials = 4;
  auto shortest = Clock::duration::max();
  for (int trial = 0; trial < kTrials; ++trial) {
    for (const std::size_t lines_per_turn : {0U, 4U, 16U}) {
      for (const bool prefetch : {false, true}) {
        const Pattern pattern{lines_per_turn, prefetch};
        const auto start = Clock::now();
        HWY_DYNAMIC_DISPATCH(move_bytes)(traffic, pattern);
        const auto elapsed = Clock::now() - start;
        if (elapsed < shortest) pattern_ = pattern;
        shortest = std::min(shortest, elapsed);
      }
    }
  }
}

void Floor::operator()() const { HWY_DYNAMIC_DISPATCH(move_bytes)(traffic_, pattern_); }

}  // namespace respool::bench
#endif
