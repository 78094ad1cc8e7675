// A small cache that forgets its least recently used entry. Any thread may use it, and a value
// lives for as long as one of them holds it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <utility>

namespace respool {

template <class Key, class Value, std::size_t Capacity>
class Recent {
 public:
  // `make` runs outside the lock, so that a new key does not hold up the known ones.
  template <class Make>
  std::shared_ptr<const Value> get(const Key& key, const Make& make) {
    if (auto known = find(key)) return known;
    auto made = std::make_shared<const Value>(make());
    const std::scoped_lock lock(mutex_);
    entries_.emplace_front(key, made);
    if (entries_.size() > Capacity) entries_.pop_back();
    return made;
  }

 private:
  std::shared_ptr<const Value> find(const Key& key) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::find_if(entries_.begin(), entries_.end(),
                                    [&](const auto& entry) { return entry.first == key; });
    if (found == entries_.end()) return nullptr;
    entries_.splice(entries_.begin(), entries_, found);
    return found->second;
  }

  std::mutex mutex_;
  std::list<std::pair<Key, std::shared_ptr<const Value>>> entries_;
};

}  // namespace respool
