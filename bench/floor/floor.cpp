#include "floor/floor.hpp"

#include <algorithm>
#include <array>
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
HWY_INLINE Vector read_lines(const std::byte* cursor, std::size_t lines) {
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
HWY_INLINE void write_lines(Vector value, std::byte* cursor, std::size_t lines) {
  const Tag tag;
  HWY_UNROLL(4)
  for (; lines > 0; --lines, cursor += kLine) {
    auto* line = reinterpret_cast<std::uint8_t*>(cursor);
    if constexpr (kPrefetch) hwy::Prefetch(line + kPrefetchBytes);
    for (std::size_t i = 0; i < kLine; i += hn::Lanes(tag)) hn::Store(value, tag, line + i);
  }
}

// Cuts a tensor into equal parts, and deals their lines out evenly over the turns.
class Share {
 public:
  Share(std::size_t bytes, std::size_t parts, std::size_t turns)
      : part_lines_(bytes / kLine / parts),
        step_(((part_lines_ << kFractionBits) + turns - 1) / turns) {}

  [[nodiscard]] std::size_t offset(std::size_t part) const {
    return (part * part_lines_ + (position_ >> kFractionBits)) * kLine;
  }
  [[nodiscard]] std::size_t lines() const {
    return ((position_ + step_) >> kFractionBits) - (position_ >> kFractionBits);
  }
  void next_turn() { position_ += step_; }

 private:
  static constexpr int kFractionBits = 32;
  std::size_t part_lines_;
  std::uint64_t step_;
  std::uint64_t position_ = 0;
};

template <bool kPrefetch>
void take_turns(const Traffic traffic, std::size_t parts, std::size_t turns) {
  Share input(traffic.input.size(), parts, turns);
  Share output(traffic.output.size(), parts, turns);
  Share indices(traffic.indices.size(), parts, turns);
  const Vector filler = hn::Iota(Tag(), 1);
  Vector sum = hn::Zero(Tag());
  for (; turns > 0; --turns, input.next_turn(), output.next_turn(), indices.next_turn()) {
    for (std::size_t part = 0; part < parts; ++part) {
      sum = hn::Xor(
          sum, read_lines<kPrefetch>(traffic.input.data() + input.offset(part), input.lines()));
      write_lines<kPrefetch>(filler, traffic.output.data() + output.offset(part), output.lines());
      write_lines<kPrefetch>(filler, traffic.indices.data() + indices.offset(part),
                             indices.lines());
    }
  }
  [[maybe_unused]] const volatile bool sink = hn::AllTrue(Tag(), hn::Eq(sum, filler));
}

void move_bytes(const Traffic& traffic, Floor::Pattern pattern) {
  const std::size_t lines =
      std::max(traffic.input.size(), traffic.output.size()) / kLine / pattern.parts;
  const std::size_t turns = pattern.lines_per_turn == 0 ? 1 : 1 + lines / pattern.lines_per_turn;
  (pattern.prefetch ? take_turns<true> : take_turns<false>)(traffic, pattern.parts, turns);
}

}  // namespace respool::bench::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace respool::bench {

HWY_EXPORT(move_bytes);

constexpr std::array<Floor::Pattern, 6> kPatterns{
    {{0, false, 1}, {0, true, 1}, {32, true, 1}, {8, true, 2}, {4, true, 4}, {8, true, 4}}};

Floor::Floor(const Traffic& traffic) : traffic_(traffic) {
  using Clock = std::chrono::steady_clock;
  constexpr int kTrials = 5;
  auto shortest = Clock::duration::max();
  for (int trial = 0; trial < kTrials; ++trial) {
    for (const Pattern& pattern : kPatterns) {
      const auto start = Clock::now();
      HWY_DYNAMIC_DISPATCH(move_bytes)(traffic, pattern);
      const auto elapsed = Clock::now() - start;
      if (elapsed < shortest) pattern_ = pattern;
      shortest = std::min(shortest, elapsed);
    }
  }
}

void Floor::operator()() const { HWY_DYNAMIC_DISPATCH(move_bytes)(traffic_, pattern_); }

}  // namespace respool::bench
#endif
