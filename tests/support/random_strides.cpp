#include <algorithm>
#include <numeric>

#include "tests/support/generate.hpp"

namespace respool::test {
namespace {

// Axes from the outermost in memory to the innermost.
using Order = std::vector<std::int64_t>;

enum class Kind { first, last, any };

Order random_order(Random& r, Kind kind, std::size_t rank) {
  if (kind == Kind::any) return r.permutation(rank);
  Order order(rank);
  std::iota(order.begin(), order.end(), 0);
  if (kind == Kind::last) std::rotate(order.begin() + 1, order.begin() + 2, order.end());
  return order;
}

Kind random_kind(Random& r) { return r.one_in(12) ? Kind::any : r.pick({Kind::first, Kind::last}); }

// Dense; one axis with room after it (padded rows, or a slice of a larger tensor); room after any
// axis and between elements; or whole empty pages between rows, which become guard pages.
enum class Spacing { dense, padded, loose, fenced };

void add_strides(Random& r, Kind kind, Layout& layout) {
  const std::size_t rank = layout.shape.size();
  const Order order = random_order(r, kind, rank);
  const Spacing spacing = r.one_in(2) ? Spacing::dense : r.up_to(Spacing::fenced);
  const auto spaced = static_cast<std::size_t>(r.between(1, std::ssize(layout.shape) - 1));
  const std::int64_t total = oracle::count(layout.shape);
  if (kind == Kind::first && spacing == Spacing::dense && r.one_in(2)) return;

  layout.strides = layout.shape;
  std::int64_t stride = spacing == Spacing::loose ? r.pick({1, 1, 2, 3}) : 1;
  std::int64_t row = 1;
  for (std::size_t i = rank; i-- > 0;) {
    const std::int64_t length = std::max<std::int64_t>(layout.shape[order[i]], 1);
    layout.strides[order[i]] = stride;
    row *= length;
    const std::int64_t room = r.one_in(2) ? r.between(1, 9) : stride * r.between(1, 3);
    stride *= length;
    if (spacing == Spacing::padded && i == spaced) stride += room;
    if (spacing == Spacing::loose && r.one_in(3)) stride += room;
    if (spacing == Spacing::fenced && i == spaced && total / row <= 24) {
      stride = (stride / 4096 + 2) * 4096;
    }
  }
}

// Reversed axes, broadcast ones, and a wild stride where the length is one and it must be ignored.
void add_oddities(Random& r, Layout& layout, bool may_broadcast) {
  if (!r.one_in(6)) return;
  for (std::size_t axis = 0; axis < layout.strides.size(); ++axis) {
    std::int64_t& stride = layout.strides[axis];
    if (r.one_in(3)) stride = -stride;
    if (may_broadcast && r.one_in(6)) stride = 0;
    if (layout.shape[axis] == 1) stride = r.pick<std::int64_t>({0, -1, INT64_MAX, INT64_MIN});
  }
}

}  // namespace

void add_random_strides(Random& random, Layouts& layouts, bool blocked) {
  const Kind usual = blocked ? Kind::first : random_kind(random);
  // A change of type is preprocessing, which mostly goes from interleaved to planar.
  const bool converts = !blocked && layouts.input.type != layouts.output.type && random.one_in(2);
  add_strides(random, converts ? Kind::last : usual, layouts.input);
  add_oddities(random, layouts.input, true);
  const Kind output = converts ? Kind::first : random.one_in(6) ? random_kind(random) : usual;
  add_strides(random, output, layouts.output);
  add_oddities(random, layouts.output, false);
  if (layouts.coordinates) {
    add_strides(random, random.one_in(3) ? Kind::any : Kind::first, *layouts.coordinates);
    add_oddities(random, *layouts.coordinates, false);
    if (layouts.indices) layouts.indices->strides = {random.pick({1, 1, -1, 5})};
    return;
  }
  if (!layouts.indices) return;
  add_strides(random, random.one_in(6) ? random_kind(random) : output, *layouts.indices);
  add_oddities(random, *layouts.indices, false);
}

}  // namespace respool::test
