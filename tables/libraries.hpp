// The conventions that name a library: Pillow, OpenCV and PyTorch.
//
// Such a call gives that library's result or is refused. So these tables are not built from exact
// coordinates, as the others are. They repeat the library's own float arithmetic step by step,
// since that decides its picks and its bytes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "tables/problem.hpp"
#include "tables/resize_axes.hpp"

namespace respool {

// A resize as a library sees it.
struct Picture {
  // It has the filter's constants that the library settles.
  Resize op;
  const Layout& input;
  ResizeAxes axes;

  // The first axis that is this side, if one is.
  [[nodiscard]] std::optional<std::size_t> find(Side side) const;
  // The axis with a stride of one element, unless it is a side.
  [[nodiscard]] std::optional<std::size_t> interleaved_axis() const;
  // The axes that may hold the channels, the likeliest first: that one, and then `channel_axis` or
  // else the last and the second, as in H, W, C and N, C, H, W. None of them is a side.
  [[nodiscard]] List<std::size_t> channel_axes() const;
  // The length of the likeliest, or 1.
  [[nodiscard]] std::int64_t channels() const;
  [[nodiscard]] bool only_copies() const;
};

// What sets one library apart. Each has a file of its own.
struct Library {
  // The length that `scales` gives an axis. Null if the library takes only sizes.
  double (*scaled_length)(double unrounded);
  // Whether it resamples from a box. The other libraries are given a slice of the input.
  bool takes_box;
  // Refuses the attributes that the library lacks. `sides` is how many axes change.
  Status (*check)(const Resize& op, std::size_t sides);
  // Fills in the constants of the library's filter.
  void (*settle_filter)(Resize& op);
  // Refuses the types that the library lacks, and says how it rounds and in what order it folds.
  Status (*pose)(Picture& picture, Problem& problem);
  // These cover the outputs that the crop keeps. A filter is null if memory runs out.
  void (*fill_picks)(const Picture& picture, const ResizeAxis& axis, std::int32_t* picks);
  const Filter* (*build_filter)(const Picture& picture, const ResizeAxis& axis,
                                const Problem& problem, Arena& arena);
};

extern const Library kPillow;
extern const Library kOpencv;
extern const Library kPytorch;

// Null for a convention that names no library.
const Library* library_of(Convention convention);

// Checks the attributes against the library, and gives the axes their Side.
Status read_picture(const Library& library, const Resize& op, const Dims& listed, ResizeAxes& axes);

// Refuses a call that the library cannot make, such as "has no filter for int8".
RESPOOL_COLD Status refuse_for_library(const Resize& op, const char* difference,
                                       const char* subject = "");

}  // namespace respool
