// A signed integer of 128 bits, for compilers that have none. It behaves as a built-in one does.
#pragma once

#include <bit>
#include <cmath>
#include <compare>
#include <concepts>
#include <cstdint>

namespace respool {

class TwoWords {
 public:
  constexpr TwoWords() = default;
  template <std::signed_integral Integer>
  constexpr TwoWords(Integer value) : high_(value < 0 ? -1 : 0), low_(static_cast<Word>(value)) {}
  template <std::unsigned_integral Integer>
  constexpr TwoWords(Integer value) : low_(value) {}

  template <std::signed_integral Integer>
  constexpr explicit operator Integer() const {
    return static_cast<Integer>(low_);
  }
  explicit operator double() const {
    const TwoWords size = magnitude();
    const int dropped = std::bit_width(size.high_word());
    auto top = size.low_;
    // The lowest bit that is kept stands for all that are dropped, so that it rounds only once.
    if (dropped > 0) {
      const TwoWords moved = size << (64 - dropped);
      top = moved.high_word() | (moved.low_ != 0 ? 1 : 0);
    }
    return std::ldexp(static_cast<double>(top), dropped) * (high_ < 0 ? -1 : 1);
  }

  friend constexpr auto operator<=>(const TwoWords&, const TwoWords&) = default;

  constexpr TwoWords operator-() const { return TwoWords{~high_word(), ~low_} + 1; }
  friend constexpr TwoWords operator+(TwoWords a, TwoWords b) {
    const Word low = a.low_ + b.low_;
    return {a.high_word() + b.high_word() + (low < a.low_ ? 1 : 0), low};
  }
  friend constexpr TwoWords operator-(TwoWords a, TwoWords b) { return a + -b; }
  friend constexpr TwoWords operator*(TwoWords a, TwoWords b) {
    constexpr Word kHalf = 0xFFFF'FFFF;
    const Word a_top = a.low_ >> 32;
    const Word b_top = b.low_ >> 32;
    const TwoWords middle = TwoWords{a_top * (b.low_ & kHalf)} + b_top * (a.low_ & kHalf);
    return (middle << 32) +
           TwoWords{a_top * b_top + a.high_word() * b.low_ + a.low_ * b.high_word(),
                    (a.low_ & kHalf) * (b.low_ & kHalf)};
  }
  friend constexpr TwoWords operator/(TwoWords a, TwoWords b) {
    const TwoWords quotient = divide(a.magnitude(), b.magnitude());
    return (a < 0) == (b < 0) ? quotient : -quotient;
  }
  friend constexpr TwoWords operator%(TwoWords a, TwoWords b) { return a - a / b * b; }
  constexpr TwoWords operator<<(int bits) const {
    if (bits >= 64) return {low_ << (bits - 64), 0};
    return {high_word() << bits | low_ >> 1 >> (63 - bits), low_ << bits};
  }

  constexpr TwoWords& operator+=(TwoWords other) { return *this = *this + other; }
  constexpr TwoWords& operator-=(TwoWords other) { return *this = *this - other; }
  constexpr TwoWords& operator*=(TwoWords other) { return *this = *this * other; }
  constexpr TwoWords& operator++() { return *this += 1; }

 private:
  using Word = std::uint64_t;

  constexpr TwoWords(Word high, Word low) : high_(static_cast<std::int64_t>(high)), low_(low) {}

  [[nodiscard]] constexpr Word high_word() const { return static_cast<Word>(high_); }
  [[nodiscard]] constexpr TwoWords magnitude() const { return high_ < 0 ? -*this : *this; }
  [[nodiscard]] constexpr int width() const {
    return static_cast<int>(high_ != 0 ? 64 + std::bit_width(high_word()) : std::bit_width(low_));
  }

  // Long division. Neither is negative.
  static constexpr TwoWords divide(TwoWords rest, TwoWords divisor) {
    if (rest.high_ == 0 && divisor.high_ == 0) return rest.low_ / divisor.low_;
    TwoWords quotient;
    for (int place = rest.width() - divisor.width(); place >= 0; --place) {
      if (rest < divisor << place) continue;
      rest -= divisor << place;
      quotient += TwoWords{1} << place;
    }
    return quotient;
  }

  // In this order, for the comparisons.
  std::int64_t high_ = 0;
  Word low_ = 0;
};

}  // namespace respool
