// A List holds a shape or an attribute inline, so that describing a call never allocates.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>

namespace respool {

inline constexpr std::size_t kMaxRank = 8;

template <class T>
class List {
 public:
  using value_type = T;
  using iterator = T*;
  using const_iterator = const T*;

  // Entries past this are dropped. No attribute accepts so many, so the call is still refused.
  static constexpr std::size_t kCapacity = 2 * kMaxRank + 1;

  constexpr List() noexcept = default;
  constexpr List(std::initializer_list<T> values) noexcept {
    for (const T& value : values) push_back(value);
  }
  // From a vector, span or array.
  template <class Range>
  requires requires(const Range& range) {
    { *std::begin(range) } -> std::convertible_to<T>;
  }
  constexpr List(const Range& values) noexcept {
    for (const auto& value : values) push_back(static_cast<T>(value));
  }

  constexpr void push_back(const T& value) noexcept {
    if (size_ < kCapacity) values_[size_++] = value;
  }

  [[nodiscard]] constexpr std::size_t size() const noexcept { return size_; }
  [[nodiscard]] constexpr bool empty() const noexcept { return size_ == 0; }
  constexpr T& operator[](std::size_t i) noexcept { return values_[i]; }
  constexpr const T& operator[](std::size_t i) const noexcept { return values_[i]; }
  [[nodiscard]] constexpr T* data() noexcept { return values_.data(); }
  [[nodiscard]] constexpr const T* data() const noexcept { return values_.data(); }
  [[nodiscard]] constexpr T* begin() noexcept { return data(); }
  [[nodiscard]] constexpr const T* begin() const noexcept { return data(); }
  [[nodiscard]] constexpr T* end() noexcept { return data() + size_; }
  [[nodiscard]] constexpr const T* end() const noexcept { return data() + size_; }

  friend constexpr bool operator==(const List& a, const List& b) noexcept {
    return std::equal(a.begin(), a.end(), b.begin(), b.end());
  }

 private:
  std::array<T, kCapacity> values_{};
  std::size_t size_ = 0;
};

using Dims = List<std::int64_t>;

}  // namespace respool
