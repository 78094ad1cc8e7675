// A Route is the chain of passes that takes a tile from input to output, before any size is
// fixed. It may depend on the target, since no choice made here changes a bit of the result.
#pragma once

#include <array>

#include "dispatch/job.hpp"
#include "dispatch/stage.hpp"

namespace respool {

// A pass from one stage to the next.
struct Leg {
  Shape shape = Shape::copy;
  Op op = Op::convert;
  int axis = kNoAxis;  // The one that it folds.
  bool precise = false;
  AxisSet outer_axes{};  // Any that it pools as well.
};

struct Route {
  // Each fold may need a conversion and a transposition first, and a few passes follow the last.
  static constexpr int kMostLegs = 3 * kMaxRank + 6;

  // Leg i goes from stage i to stage i + 1.
  int leg_count = 0;
  std::array<Leg, kMostLegs> legs{};
  std::array<Stage, kMostLegs + 1> stages{};
  // Whether tiles are searched for a NaN, so that most can take quicker maxima.
  bool looks_for_nan = false;
};

void choose_route(const Job& job, Route& route);

// The Setup of a leg, but for the tables that depend on its tiles.
Setup leg_setup(const Job& job, const Leg& leg, const Stage& src, DataType dst_type);

}  // namespace respool
