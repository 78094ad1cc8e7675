// The floor of a layer is the time to merely read the input that it needs and write its output,
// on one thread, with ordinary cached loads and stores of the CPU's widest vectors.
#pragma once

#include <cstddef>
#include <span>

namespace respool::bench {

// Each span starts on a cache line. Up to four lines at its end may be left out.
struct Traffic {
  std::span<const std::byte> input{};
  std::span<std::byte> output{};
  std::span<std::byte> indices{};
};

// Whether reads and writes are faster apart or mixed, and with prefetches or without, depends on
// the CPU and on which cache holds the tensors. A Floor tries each way and keeps the fastest.
class Floor {
 public:
  explicit Floor(const Traffic& traffic);
  void operator()() const;

  struct Pattern {
    std::size_t lines_per_turn = 0;  // Of the longer tensor. 0 finishes each before the next.
    bool prefetch = false;
    std::size_t parts = 1;  // Main memory is faster when several stretches advance together.
  };

 private:
  Traffic traffic_;
  Pattern pattern_;
};

}  // namespace respool::bench
