// Appends to a plan's description, which is cut to fit. Every plan is described, so this avoids
// the cost of snprintf.
#pragma once

#include <array>
#include <charconv>
#include <cstdint>
#include <span>
#include <string_view>

namespace respool {

class Writer {
 public:
  explicit Writer(std::span<char> text) : text_(text) {}

  Writer& operator<<(std::string_view words) {
    used_ += words.copy(text_.data() + used_, text_.size() - 1 - used_);
    text_[used_] = '\0';
    return *this;
  }

  Writer& operator<<(std::int64_t number) {
    std::array<char, 24> digits{};
    const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr;
    return *this << std::string_view(digits.data(), end - digits.data());
  }

 private:
  std::span<char> text_;
  std::size_t used_ = 0;
};

}  // namespace respool
