#include "tests/support/heap.hpp"

#include <algorithm>
#include <cstdlib>
#include <new>

namespace respool::test {
namespace {

struct Watch {
  HeapRules rules;
  HeapUse use;

  bool grants(std::size_t size) {
    if (use.requests++ == rules.failing_request || size > rules.byte_limit - use.bytes)
      return false;
    use.bytes += size;
    ++use.live_blocks;
    return true;
  }
};

thread_local Watch* watch = nullptr;

void* allocate(std::size_t size, std::align_val_t alignment = {}) noexcept {
  if (watch != nullptr && !watch->grants(size)) return nullptr;
  const std::size_t at = std::max(static_cast<std::size_t>(alignment), alignof(std::max_align_t));
  void* block = nullptr;
  return posix_memalign(&block, at, std::max<std::size_t>(size, 1)) == 0 ? block : nullptr;
}

void* or_throw(void* block) {
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

void release(void* block) noexcept {
  if (watch != nullptr && block != nullptr) --watch->use.live_blocks;
  std::free(block);
}

}  // namespace

HeapUse watch_heap(const HeapRules& rules, const std::function<void()>& work) {
  Watch current{rules, {}};
  watch = &current;
  work();
  watch = nullptr;
  return current.use;
}

}  // namespace respool::test

// A sanitizer's own operators do not forward to one another, so every form is replaced.
using respool::test::allocate;
using respool::test::or_throw;
using respool::test::release;
using std::align_val_t;
using std::nothrow_t;
using std::size_t;

void* operator new(size_t n) { return or_throw(allocate(n)); }
void* operator new[](size_t n) { return or_throw(allocate(n)); }
void* operator new(size_t n, align_val_t at) { return or_throw(allocate(n, at)); }
void* operator new[](size_t n, align_val_t at) { return or_throw(allocate(n, at)); }
void* operator new(size_t n, const nothrow_t&) noexcept { return allocate(n); }
void* operator new[](size_t n, const nothrow_t&) noexcept { return allocate(n); }
void* operator new(size_t n, align_val_t at, const nothrow_t&) noexcept { return allocate(n, at); }
void* operator new[](size_t n, align_val_t at, const nothrow_t&) noexcept {
  return allocate(n, at);
}

void operator delete(void* block) noexcept { release(block); }
void operator delete[](void* block) noexcept { release(block); }
void operator delete(void* block, size_t) noexcept { release(block); }
void operator delete[](void* block, size_t) noexcept { release(block); }
void operator delete(void* block, align_val_t) noexcept { release(block); }
void operator delete[](void* block, align_val_t) noexcept { release(block); }
void operator delete(void* block, size_t, align_val_t) noexcept { release(block); }
void operator delete[](void* block, size_t, align_val_t) noexcept { release(block); }
