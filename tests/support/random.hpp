// SplitMix64. Unlike <random>'s distributions, it draws the same numbers with every compiler.
// Callers keep that true by never drawing twice among the arguments or operands of one expression.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <utility>
#include <vector>

namespace respool::test {

class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t bits() {
    std::uint64_t z = state_ += 0x9E3779B97F4A7C15;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EB;
    return z ^ (z >> 31);
  }

  // Both ends included.
  std::int64_t between(std::int64_t least, std::int64_t greatest) {
    return least + static_cast<std::int64_t>(bits() % (greatest - least + 1));
  }

  double real(double least, double bound) {
    return least + (bound - least) * (static_cast<double>(bits() >> 11) * 0x1p-53);
  }

  bool one_in(std::int64_t n) { return between(1, n) == 1; }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[bits() % choices.size()];
  }

  template <class Enum>
  Enum up_to(Enum last) {
    return static_cast<Enum>(between(0, static_cast<std::int64_t>(last)));
  }

  std::vector<std::int64_t> permutation(std::size_t size) {
    std::vector<std::int64_t> order;
    for (std::int64_t i = 0; order.size() < size; ++i) {
      order.push_back(i);
      std::swap(order[i], order[between(0, i)]);
    }
    return order;
  }

 private:
  std::uint64_t state_;
};

}  // namespace respool::test
