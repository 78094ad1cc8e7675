// Rows of elements, each from the source row that its Loop picks. A source whose columns do not
// advance is one element, repeated.
#pragma once

#include <cstdint>

namespace respool {

struct Copy {
  std::int64_t element_bytes = 0;
  bool streams_dst = false;       // Whether the destination is worth prefetching.
  bool overflows_caches = false;  // Whether whole lines of it are better stored past the caches.
};

}  // namespace respool
