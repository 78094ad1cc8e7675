#include "tables/errors.hpp"

#include <cinttypes>
#include <cstdarg>
#include <cstdio>
#include <cstring>

namespace respool {
namespace {

RESPOOL_PRINTF(2, 0) Status failure(StatusCode code, const char* format, std::va_list arguments) {
  std::array<char, 256> message{};
  (void)std::vsnprintf(message.data(), message.size(), format, arguments);
  return {code, message.data()};
}

}  // namespace

Status invalid(const char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  const Status status = failure(StatusCode::invalid_argument, format, arguments);
  va_end(arguments);
  return status;
}

Status unsupported(const char* format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  const Status status = failure(StatusCode::unsupported, format, arguments);
  va_end(arguments);
  return status;
}

Status out_of_memory(const char* what) {
  std::array<char, 96> message{};
  (void)std::snprintf(message.data(), message.size(), "out of memory for %s", what);
  return {StatusCode::out_of_memory, message.data()};
}

Text::Text(std::int64_t value) {
  (void)std::snprintf(text_.data(), text_.size(), "%" PRId64, value);
}

Text::Text(const Dims& values) {
  constexpr std::size_t kLongestEntry = 28;
  std::size_t used = 0;
  const auto append = [&](const char* text) {
    used += std::string_view(text).copy(text_.data() + used, text_.size() - 1 - used);
  };
  append("[");
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (i > 0) append(", ");
    if (used + kLongestEntry > text_.size()) {
      append("...");
      break;
    }
    append(Text(values[i]).c_str());
  }
  append("]");
}

}  // namespace respool
