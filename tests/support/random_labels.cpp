#include <cmath>
#include <cstring>

#include "tests/support/generate.hpp"

namespace respool::test {
namespace {

using enum DataType;

// A class with the scores of another ties with it everywhere.
void repeat_a_class(Random& r, std::size_t axis, Tensor& scores) {
  const auto [outer, classes, inner] = oracle::seen_from(axis, scores.shape);
  const std::int64_t from = r.between(0, classes - 1);
  const std::int64_t to = r.between(0, classes - 1);
  for (std::int64_t line = 0; inner > 0 && line < outer; ++line) {
    std::memmove(scores.at((line * classes + to) * inner),
                 scores.at((line * classes + from) * inner), inner * scores.width);
  }
}

// Mostly one of the scores, or a neighbour that only float64 can tell from it.
double random_threshold(Random& r, const Tensor& scores) {
  if (scores.size() == 0 || r.one_in(10)) return r.pick({0.0, 0.5, 1e300, HUGE_VAL, -HUGE_VAL});
  const double score = scores.get(r.between(0, scores.size() - 1));
  if (std::isnan(score)) return 0;
  return r.one_in(2) ? score : std::nextafter(score, r.pick({HUGE_VAL, -HUGE_VAL}));
}

}  // namespace

void add_random_labels(Random& random, Family family, Case& c) {
  auto& op = std::get<Resize>(c.op);
  Layout& output = c.layouts.output;
  if (family == Family::threshold) {
    op.threshold = 0;
    output.type = random.pick({boolean, uint8});
    return;
  }
  const std::int64_t rank = std::ssize(output.shape);
  op.argmax = true;
  op.channel_axis = random.one_in(6) ? random.between(-rank, rank - 1) : 1;
  const std::int64_t classes = output.shape[(*op.channel_axis + rank) % rank];
  output.shape = oracle::shape_of(op, c.layouts.input.shape);
  do {
    output.type =
        random.pick({uint8, uint8, int8, uint16, int16, uint32, int32, uint64, int64, int64});
  } while (oracle::highest(output.type) < static_cast<double>(classes - 1));
}

void add_random_ties(Random& random, Case& c) {
  auto& op = std::get<Resize>(c.op);
  if (op.threshold) op.threshold = random_threshold(random, c.input);
  const std::int64_t rank = std::ssize(c.input.shape);
  for (int left = op.argmax ? random.pick({0, 1, 4}) : 0; left > 0; --left) {
    repeat_a_class(random, (*op.channel_axis + rank) % rank, c.input);
  }
}

}  // namespace respool::test
