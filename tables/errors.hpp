// Builds failed statuses without allocating.
#pragma once

#include <array>
#include <cstdint>

#include "respool/list.hpp"
#include "respool/status.hpp"
#include "tables/portable.hpp"

// Returns from the calling function if `call` fails.
#define RESPOOL_TRY(call)                                                        \
  do {                                                                           \
    if (const ::respool::Status failure = (call); !failure.ok()) return failure; \
  } while (false)

namespace respool {

RESPOOL_COLD RESPOOL_PRINTF(1, 2) Status invalid(const char* format, ...);
RESPOOL_COLD RESPOOL_PRINTF(1, 2) Status unsupported(const char* format, ...);
RESPOOL_COLD Status out_of_memory(const char* what);

// A number or a list as text for a message. It lives until the end of the full expression.
class Text {
 public:
  explicit Text(std::int64_t value);
  explicit Text(const Dims& values);
  [[nodiscard]] const char* c_str() const { return text_.data(); }

 private:
  std::array<char, 88> text_{};
};

}  // namespace respool
