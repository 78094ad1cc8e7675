// An Arena owns everything that a plan allocates, and frees it all at once.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <new>
#include <type_traits>

namespace respool {

// The widest vector, and a cache line.
inline constexpr std::int64_t kAlignment = 64;

// The limit of 2^bits bytes, or less on a machine that cannot address so many.
constexpr int addressable_bits(int bits) {
  return std::min(bits, std::numeric_limits<std::ptrdiff_t>::digits - 1);
}

constexpr std::int64_t ceil_div(std::int64_t count, std::int64_t divisor) {
  return count / divisor + (count % divisor > 0 ? 1 : 0);
}

constexpr std::int64_t round_up(std::int64_t count, std::int64_t multiple) {
  return ceil_div(count, multiple) * multiple;
}

inline std::byte* align_up(std::byte* address) {
  return address + (-reinterpret_cast<std::uintptr_t>(address) % kAlignment);
}

class Arena {
 public:
  Arena() = default;
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena() {
    while (newest_ != nullptr) {
      Chunk* older = newest_->older;
      ::operator delete(newest_);
      newest_ = older;
    }
  }

  // Aligned room for `count` uninitialised values, or null when memory runs out.
  template <class T>
  [[nodiscard]] T* allocate(std::int64_t count) {
    static_assert(std::is_trivially_destructible_v<T>);
    const std::int64_t size = round_up(count * static_cast<std::int64_t>(sizeof(T)), kAlignment);
    if ((newest_ == nullptr || size > room_) && !grow(std::max(size, kSmallestChunk))) {
      return nullptr;
    }
    T* values = reinterpret_cast<T*>(next_);
    next_ += size;
    room_ -= size;
    return values;
  }

  template <class T>
  [[nodiscard]] T* copy(const T& value) {
    T* place = allocate<T>(1);
    return place == nullptr ? nullptr : new (place) T(value);
  }

 private:
  struct Chunk {
    Chunk* older;
  };
  static constexpr std::int64_t kSmallestChunk = 16384;

  bool grow(std::int64_t size) {
    if (size > std::int64_t{1} << addressable_bits(62)) return false;
    void* memory = ::operator new(sizeof(Chunk) + kAlignment + size, std::nothrow);
    if (memory == nullptr) return false;
    newest_ = new (memory) Chunk{newest_};
    next_ = align_up(reinterpret_cast<std::byte*>(newest_ + 1));
    room_ = size;
    return true;
  }

  Chunk* newest_ = nullptr;
  std::byte* next_ = nullptr;
  std::int64_t room_ = 0;
};

}  // namespace respool
