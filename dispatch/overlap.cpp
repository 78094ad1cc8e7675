#include "dispatch/overlap.hpp"

#include <array>
#include <cstdlib>

#include "dispatch/sort.hpp"
#include "tables/checks.hpp"
#include "tables/types.hpp"

namespace respool {
namespace {

// Asks whether whole multiples of some strides, each within its bounds, add up to a distance.
// Strides that nest leave at most two choices each. A tangle too long to search counts as yes.
class Lattice {
 public:
  void add(std::int64_t stride, std::int64_t least, std::int64_t most) {
    if (least == most) return;
    terms_[count_++] = stride < 0 ? Term{-stride, -most, -least} : Term{stride, least, most};
    sort_falling(terms_.data(), count_, [](const Term& term) { return term.stride; });
  }

  // Unless `zero_counts`, the multiples may not all be zero.
  bool reaches(std::int64_t distance, bool zero_counts, int first = 0) {
    if (first == count_) return distance == 0 && zero_counts;
    const Term& term = terms_[first];
    if (term.stride == 0) return reaches(distance, true, first + 1);
    std::int64_t low = 0;
    std::int64_t high = 0;
    for (int i = first + 1; i < count_; ++i) {
      low += terms_[i].least * terms_[i].stride;
      high += terms_[i].most * terms_[i].stride;
    }
    const std::int64_t most = std::min(term.most, floor_div(distance - low, term.stride));
    for (std::int64_t k = std::max(term.least, -floor_div(high - distance, term.stride)); k <= most;
         ++k) {
      if (--patience_ < 0 ||
          reaches(distance - k * term.stride, zero_counts || k != 0, first + 1)) {
        return true;
      }
    }
    return false;
  }

 private:
  struct Term {
    std::int64_t stride;
    std::int64_t least;
    std::int64_t most;
  };
  std::array<Term, kMaxRank> terms_{};
  int count_ = 0;
  int patience_ = 100000;
};

}  // namespace

Footprint::Footprint(const char* name, const Layout& layout) : name_(name), layout_(layout) {
  if (is_empty(layout.shape)) return;
  end_ = bytes_of(layout.type);
  for (std::size_t axis = 0; axis < layout.shape.size(); ++axis) {
    const std::int64_t reach =
        layout.strides[axis] * (layout.shape[axis] - 1) * bytes_of(layout.type);
    (reach < 0 ? begin_ : end_) += reach;
  }
}

Status Footprint::check_distinct() const {
  if (begin_ == end_) return {};
  Lattice steps;
  for (std::size_t axis = 0; axis < layout_.shape.size(); ++axis) {
    steps.add(layout_.strides[axis], 1 - layout_.shape[axis], layout_.shape[axis] - 1);
  }
  if (!steps.reaches(0, false)) return {};
  return invalid("%s strides %s make shape %s overlap itself, but each element needs its own place",
                 name_, Text(layout_.strides).c_str(), Text(layout_.shape).c_str());
}

Status Footprint::check_address(const void* data) const {
  if (data != nullptr || begin_ == end_) return {};
  return invalid("%s is null, but only an empty tensor may be", name_);
}

Status Footprint::check_apart(const void* data, const Footprint& other,
                              const void* other_data) const {
  const auto distance = static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(other_data) -
                                                  reinterpret_cast<std::uintptr_t>(data));
  if (begin_ == end_ || other.begin_ == other.end_ || distance >= end_ - other.begin_ ||
      distance <= begin_ - other.end_ || interleaves_with(other, distance)) {
    return {};
  }
  return invalid("%s and %s overlap, but must be apart, or disjoint slices with equal strides",
                 name_, other.name_);
}

bool Footprint::interleaves_with(const Footprint& other, std::int64_t distance) const {
  const std::int64_t size = bytes_of(layout_.type);
  if (size != bytes_of(other.layout_.type) || distance % size != 0) return false;
  if (layout_.shape.size() != other.layout_.shape.size()) return false;
  Lattice steps;
  for (std::size_t axis = 0; axis < layout_.shape.size(); ++axis) {
    const std::int64_t mine = layout_.shape[axis];
    const std::int64_t theirs = other.layout_.shape[axis];
    if (mine > 1 && theirs > 1 && layout_.strides[axis] != other.layout_.strides[axis]) {
      return false;
    }
    steps.add((mine > 1 ? layout_ : other.layout_).strides[axis], 1 - theirs, mine - 1);
  }
  return !steps.reaches(distance / size, true);
}

}  // namespace respool
