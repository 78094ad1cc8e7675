// Linking heap.cpp replaces the global operator new, so that a test can count and fail requests.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

namespace respool::test {

struct HeapRules {
  // Counted from zero.
  std::int64_t failing_request = -1;
  // For the sum of all requests.
  std::size_t byte_limit = SIZE_MAX;
};

struct HeapUse {
  std::int64_t requests = 0;
  std::int64_t live_blocks = 0;
  std::size_t bytes = 0;
};

// Covers what `work` does on the calling thread.
HeapUse watch_heap(const HeapRules& rules, const std::function<void()>& work);

}  // namespace respool::test
