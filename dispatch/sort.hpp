// A stable sort for a handful of axes that, unlike std::stable_sort, never allocates.
#pragma once

#include <algorithm>

namespace respool {

// Sorts by falling key.
template <class T, class Key>
void sort_falling(T* values, int count, Key key) {
  for (int i = 1; i < count; ++i) {
    for (int j = i; j > 0 && key(values[j - 1]) < key(values[j]); --j) {
      std::swap(values[j - 1], values[j]);
    }
  }
}

}  // namespace respool
