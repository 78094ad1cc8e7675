#include "dispatch/common/two_axes.hpp"

namespace respool {
namespace {

// The innermost of the axes, which is then taken out of the set.
int take_innermost(const Job& job, const Order& order, AxisSet& axes) {
  for (int i = job.axes.last(); i >= 0; --i) {
    if (!axes[order[i]]) continue;
    axes.reset(order[i]);
    return order[i];
  }
  return kNoAxis;
}

TwoAxes arrange(const Job& job, const Buffer& src, int foldings) {
  TwoAxes two{.foldings = foldings};
  for (int i = 0; i < foldings; ++i) two.further |= job.next(src, i)->axes;
  two.inner = take_innermost(job, src.order, two.further);
  two.outer = take_innermost(job, src.order, two.further);
  return two;
}

// The two-axis kernels compute in float32, and add their taps in table order.
bool is_plain(const Folding* folding) {
  return folding != nullptr && !folding->precise && !folding->in_lanes && !folding->slides;
}

TwoAxes next_two(const Job& job, const Buffer& src, bool inner_first) {
  const Folding* first = job.next(src);
  if (!is_plain(first) || !job.has_vectors() || job.problem.with_indices) return {};
  const bool any_order = job.problem.fold == Fold::max ||
                         (job.problem.finish == Finish::divide && is_16_bit_integer(src.type));
  if (any_order && !first->alone()) return arrange(job, src, 1);
  const Folding* second = job.next(src, 1);
  if (!is_plain(second)) return {};
  const TwoAxes two = arrange(job, src, 2);
  const bool in_order = two.inner == (inner_first ? first : second)->axis &&
                        two.outer == (inner_first ? second : first)->axis;
  return any_order || in_order ? two : TwoAxes{};
}

// How many of an output's first sources are the last ones of the output before.
int shared_taps(const std::int32_t* before, const std::int32_t* own, int taps) {
  int shared = taps;
  for (int t = 0; t < shared; ++t) {
    if (own[t] == before[taps - shared + t]) continue;
    --shared;
    t = -1;
  }
  return shared;
}

Loops loops_with_rows_in_lanes(const Builder& builder, bool with_planes) {
  const TwoAxes two = two_axes(builder.job, builder.pass);
  Nest nest(builder,
            {.order = builder.pass.src.order, .apart = builder.folded(), .pixel_axis = two.inner});
  const TileLoop columns = nest.take(two.inner);
  const TileLoop rows = two.outer != kNoAxis ? nest.take(two.outer) : nest.take_innermost();
  return nest.finish(columns, rows, with_planes ? nest.take_innermost() : TileLoop{});
}

}  // namespace

TwoAxes outer_then_inner(const Job& job, const Buffer& src) { return next_two(job, src, false); }

TwoAxes inner_then_outer(const Job& job, const Buffer& src) { return next_two(job, src, true); }

TwoAxes two_axes(const Job& job, const Pass& pass) {
  return arrange(job, pass.src, pass.dst.foldings - pass.src.foldings);
}

double turns_per_output(const Axis& walked) {
  const auto taps = static_cast<double>(walked.taps());
  double turns = walked.step();
  // An output that falls exactly on a source has that source for all its taps, and so shares none
  // with its neighbours. A few outputs from the middle of the axis show how often that happens.
  if (const Filter* filter = walked.filter; filter != nullptr && taps > 2) {
    const std::int64_t sampled = std::min<std::int64_t>(walked.out_length - 1, 12);
    const std::int32_t* last =
        filter->sources + (walked.out_length - 1 - sampled) / 2 * filter->pitch;
    std::int64_t fresh = 0;
    for (std::int64_t j = 0; j < sampled; ++j, last += filter->pitch) {
      fresh += filter->most_taps - shared_taps(last, last + filter->pitch, filter->most_taps);
    }
    // Such turns are cheaper, since they load lines that are already at hand.
    turns = std::max(turns, 0.7 * static_cast<double>(fresh) / static_cast<double>(sampled + 1));
  }
  return std::min(turns, taps);
}

double many_rows_factor(const Job& job, const Pass& pass) {
  const int rows = two_axes(job, pass).outer;
  const bool is_distant = bytes_in(job.axes, pass.src) > job.tuning.cached_bytes;
  return rows != kNoAxis && job.axes[rows].taps() > 4 && is_distant ? 2 : 1;
}

Status pack_walked_filter(const Axis& axis, Arena& arena, WalkedFilter& walked) {
  const Filter& filter = *axis.filter;
  const int taps = filter.most_taps;
  auto* sources = arena.allocate<std::int32_t>(axis.out_length * taps);
  auto* ends = arena.allocate<std::int32_t>(axis.out_length);
  if (sources == nullptr || ends == nullptr) return out_of_memory("a plan's tables");
  std::int32_t end = 0;
  for (std::int64_t j = 0; j < axis.out_length; ++j) {
    const std::int32_t* own = filter.sources + j * filter.pitch;
    const int shared = j > 0 ? shared_taps(sources + end - taps, own, taps) : 0;
    for (int t = shared; t < taps; ++t) sources[end++] = own[t];
    ends[j] = end;
  }
  walked = {&filter, sources, ends};
  return {};
}

bool has_channels_in_lanes(const Job& job, const Buffer& buffer, const Order& order, int inner) {
  // A tile takes all the channels, and what a transposition puts in lanes is too long for that.
  if (order != job.input.order) return false;
  int i = job.axes.last();
  while (order[i] != inner && extent(job.axes, buffer, order[i]) == 1) --i;
  if (order[i] == inner || job.axes[order[i]].folded()) return false;
  const std::int64_t channels = extent(job.axes, buffer, order[i]);
  const std::int64_t lanes = job.vectors.bytes / bytes_of(DataType::float32);
  return channels >= (job.vectors.masks ? 2 : lanes) &&
         dense_through(job.axes, buffer, order, order[i]);
}

double cost_of_pixels(const Job& job, const Pass& pass, double loads) {
  const int inner = two_axes(job, pass).inner;
  const Axis& walked = job.axes[inner];
  const auto taps = static_cast<double>(walked.taps());
  const auto outputs = static_cast<double>(walked.out_length);
  // A walk starts with nothing held, and starts again after about twenty outputs.
  const double step = turns_per_output(walked);
  const double turns = step + (taps - step) / std::min(outputs, 20.0);
  const double row = row_across(job, pass, inner);
  const double lanes = lanes_of(job, DataType::float32);
  const double pieces = std::ceil(row / lanes / (taps <= job.tuning.taps_in_registers ? 4 : 2));
  // Pixels that lie a multiple of 1 KB apart fall into a few sets of the cache, and evict each
  // other before the next piece of their channels is walked.
  const std::int64_t bytes = pixel_of(job, pass.src, inner) * bytes_of(pass.src.type);
  const bool round = bytes % 1024 == 0;
  const bool has_many_rows = taps > (bytes % 2048 == 0 ? 3 : 5);
  const double scatter =
      round && (step > 1.5 || has_many_rows || !job.vectors.masks)
          ? std::clamp(pieces / 5, 1.0, walked.filter != nullptr || has_many_rows ? 2 : 1.2)
          : 1;
  return scatter *
         cost_of(job, pass,
                 {.row = row,
                  .lanes = lanes,
                  .per_vector = turns * (loads * load_cost(job, pass.src.type) + taps / 4) +
                                taps / 4 + store_cost(job, pass.dst.type),
                  .per_row = pieces * (1.5 + 2 * turns + 40 / outputs)});
}

Needs needs_of_pixels(const Job& job, const Pass& pass) {
  const int inner = two_axes(job, pass).inner;
  Needs needs = whole_pixels(job, pass.src, inner);
  const double row = pass.dst.place == Place::output ? 16 * job.tuning.longest_whole_row
                                                     : job.tuning.shortest_run / sizeof(float);
  needs.liked[inner] = row / static_cast<double>(pixel_of(job, pass.src, inner));
  return needs;
}

Loops loops_over_pixels(const Builder& builder) {
  const TwoAxes two = two_axes(builder.job, builder.pass);
  Nest nest(builder, {.order = builder.pass.src.order, .apart = builder.folded()});
  const TileLoop columns = nest.take_innermost();
  const TileLoop rows = nest.take(two.inner);
  Loops& loops = nest.finish(columns, rows, nest.take(two.outer));
  pool_outside(builder, two.further, loops);
  return loops;
}

Needs needs_of_planes(const Job& job, const Pass& pass) {
  const TwoAxes two = two_axes(job, pass);
  Needs needs = whole_pixels(job, pass.src, two.inner);
  needs.liked[two.inner] =
      job.tuning.longest_whole_row / static_cast<double>(pixel_of(job, pass.src, two.inner));
  if (two.outer != kNoAxis) needs.liked[two.outer] = kBandRows / 2.0;
  return needs;
}

Loops loops_over_planes(const Builder& builder) { return loops_with_rows_in_lanes(builder, true); }

Loops loops_over_rows(const Builder& builder) { return loops_with_rows_in_lanes(builder, false); }

}  // namespace respool
