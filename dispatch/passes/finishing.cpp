// What an operator does to each element after its last fold.
#include "kernels/params/finishing.hpp"

#include "dispatch/passes/common.hpp"
#include "dispatch/passes/factors.hpp"

namespace respool {
namespace {
namespace finishing {

bool averages_integers(Finish finish) {
  return finish == Finish::divide || finish == Finish::requantize;
}

// Whether `src` has sums of 8-bit samples in 16 bits.
bool has_short_sums(const Job& job, const Buffer& src) {
  return job.has_vectors() && averages_integers(job.problem.finish) &&
         src.type == DataType::int16 && is_8_bit_integer(job.output.type);
}

void offer(const Job& job, const Buffer& src, Offers& offers) {
  if (job.next(src) != nullptr || src.finished) return;
  const Finish finish = job.problem.finish;
  const bool vectors = has_short_sums(job, src) ||
                       (job.computes_in_vectors(src) &&
                        (finish == Finish::affine ? converts_one_side(src.type, job.output.type)
                                                  : src.type == DataType::float32));
  offers.add(job.output, vectors);
  Buffer finished = src.in_scratch(job.output.type);
  finished.finished = true;
  if (job.computes_in_wide_lanes(src) && (finish == Finish::divide || finish == Finish::root)) {
    return offers.add(src.type == job.output.type ? job.output : finished.in_scratch(src.type));
  }
  // Divisors change from row to row, but not from one lane of planes to the next.
  const int lanes = innermost(job.axes, src);
  const bool has_planes_in_lanes = averages_integers(finish) &&
                                   lanes != innermost(job.axes, job.output) &&
                                   !job.axes[lanes].folded();
  if (vectors && (has_planes_in_lanes || has_reversed_output(job))) offers.add(finished);
}

double cost(const Job& job, const Pass& pass) {
  const Finish finish = job.problem.finish;
  const auto row = static_cast<double>(shared_row(job, pass));
  const double each = has_short_sums(job, pass.src) && row > 1
                          ? cost_of(job, pass,
                                    {.row = row,
                                     .lanes = fitting_lanes(job, DataType::int16, row),
                                     .per_vector = 6,
                                     .per_row = 2})
                          : mapping_cost(job, pass, finish == Finish::affine ? 1 : 4);
  const int lanes = innermost(job.axes, pass.dst);
  if (!averages_integers(finish) || lanes == kNoAxis) return each;
  // Where divisors vary along the axis in lanes, each of its rows is a loop of its own.
  const Axis& axis = job.axes[lanes];
  if (axis.windows == nullptr || axis.windows->all_full()) return each;
  return each + elements_in(job.axes, pass.dst) / static_cast<double>(axis.out_length) *
                    (12 + job.tuning.part);
}

Needs needs(const Job& job, const Pass& /*pass*/) {
  Needs needs;
  const Windows* windows = job.axes[job.axes.last()].windows;
  if (!averages_integers(job.problem.finish) || windows == nullptr || !windows->adaptive)
    return needs;
  // Divisors change every few rows, so a few planes should share the work of each change.
  for (int axis = 0; axis < job.axes.rank; ++axis) {
    if (!job.axes[axis].folded()) needs.liked[axis] = 8;
  }
  return needs;
}

// Cuts the tile into boxes over which the kernel's constants hold.
struct SplittingCall : KernelCall<Finishing> {
  // The product of the windows' sizes over the axes visited so far.
  struct Terms {
    double count = 1;
    double divisor = 1;
  };

  void run(const Tile& tile) const override {
    Block block;
    Counts counts;
    if (!tile.start(loops, block, counts)) return;
    Finishing own = params;
    if (tabled_axis != kNoAxis) {
      own.counts += tile.range(tabled_axis).out_begin * tabled_pixel;
      own.divisors += tile.range(tabled_axis).out_begin * tabled_pixel;
    }
    if (channel_axis != kNoAxis) own.first_channel = tile.range(channel_axis).out_begin;
    split(tile, block, counts, 0, {}, own);
  }

  void split(const Tile& tile, Block& box, Counts& counts, int axis, Terms terms,
             Finishing& own) const {
    const Axes& axes = tile.axes();
    for (; axis < axes.rank && !split_axes[axis]; ++axis) {
      if (const Windows* windows = axes[axis].windows; windows && axis != tabled_axis) {
        terms.count *= static_cast<double>(windows->kernel);
        terms.divisor *= static_cast<double>(windows->kernel);
      }
    }
    if (axis == axes.rank) {
      own.divisor = std::max(terms.divisor, 1.0);
      own.offset = terms.count * own.quantization.x_zero_point;
      return run_box(tile, box, counts, own);
    }
    const Range& range = tile.range(axis);
    const std::byte* const src = box.src;
    std::byte* const dst = box.dst;
    std::int64_t begin = 0;
    const auto descend = [&](std::int64_t count, Terms product) {
      box.src = src + begin * src_strides[axis];
      box.dst = dst + begin * dst_strides[axis];
      if (axis == channel_axis) own.first_channel = range.out_begin + begin;
      counts[axis] = count;
      begin += count;
      split(tile, box, counts, axis + 1, product, own);
    };
    while (axis == channel_axis && begin < range.out_count) descend(1, terms);
    for (const Run& run : range.runs) {
      descend(run.outputs, {terms.count * static_cast<double>(run.count),
                            terms.divisor * static_cast<double>(run.divisor)});
    }
  }

  PerAxis<std::int64_t> src_strides{};
  PerAxis<std::int64_t> dst_strides{};
  int channel_axis = kNoAxis;
  AxisSet split_axes{};
  // The kernel has the constants for each column of this axis, so it need not be cut.
  int tabled_axis = kNoAxis;
  std::int64_t tabled_pixel = 1;
};

Status pack_divisors(const Windows& windows, std::int64_t pixel, Arena& arena, Finishing& params) {
  constexpr std::int64_t kMostShortLanes = 2 * kMostFloatLanes;
  const std::int64_t length = windows.out_length * pixel + kMostShortLanes;
  auto* counts = arena.allocate<float>(length);
  auto* divisors = arena.allocate<float>(length);
  if (counts == nullptr || divisors == nullptr) return out_of_memory("a plan's tables");
  std::fill_n(counts + length - kMostShortLanes, kMostShortLanes, 1);
  std::fill_n(divisors + length - kMostShortLanes, kMostShortLanes, 1);
  for (std::int64_t j = 0; j < windows.out_length; ++j) {
    const Window window = windows.at(j);
    std::fill_n(counts + j * pixel, pixel, static_cast<float>(window.count));
    std::fill_n(divisors + j * pixel, pixel,
                static_cast<float>(std::max<std::int64_t>(window.divisor, 1)));
  }
  params.counts = counts;
  params.divisors = divisors;
  return {};
}

// Cutting a tile at every border would leave slivers of the axis that the columns run along.
Status plan_average(Builder& builder, SplittingCall& call) {
  constexpr std::int64_t kWidestTabledPixel = 64;
  const Pass& pass = builder.pass;
  std::int64_t pixel = 1;
  const auto is_dense = [&](int axis) {
    return builder.src.strides[axis] == pixel * bytes_of(pass.src.type) &&
           builder.dst.strides[axis] == pixel * bytes_of(pass.dst.type);
  };
  bool innermost = pass.vectorized;
  for (int i = builder.axes.last(); i >= 0; --i) {
    const int index = pass.dst.order[i];
    const Axis& axis = builder.axes[index];
    if (axis.windows != nullptr && !axis.windows->all_full()) {
      // The table is float32.
      if (innermost && fits_row_table(axis, pixel) && axis.windows->kernel <= 1 << 24 &&
          builder.tiling[index].outputs > 1 && is_dense(index)) {
        call.tabled_axis = index;
        call.tabled_pixel = pixel;
        RESPOOL_TRY(pack_divisors(*axis.windows, pixel, builder.arena, call.params));
      } else {
        call.split_axes.set(index);
        builder.list_runs(index);
      }
      innermost = false;
    } else if (innermost) {
      innermost = builder.tiling[index].tiles == 1 &&
                  axis.out_length * pixel <= kWidestTabledPixel &&
                  (axis.out_length == 1 || is_dense(index));
      pixel *= axis.out_length;
    }
  }
  return {};
}

Status plan_affine(Builder& builder, SplittingCall& call) {
  for (int axis = 0; axis < builder.axes.rank; ++axis) {
    if (!builder.axes[axis].is_channel) continue;
    call.channel_axis = axis;
    call.params.interleaved =
        axis == innermost(builder.axes, builder.pass.dst) && builder.tiling[axis].outputs > 1;
    call.split_axes[axis] = !call.params.interleaved;
  }
  return pack_factors(builder.job, builder.arena, call.params.factors);
}

Status prepare(Builder& builder) {
  const Problem& problem = builder.job.problem;
  SplittingCall call;
  call.params = {builder.conversion(), problem.finish};
  call.params.power = problem.power.value_or(1);
  call.params.quantization = problem.quantization;
  call.src_strides = builder.src.strides;
  call.dst_strides = builder.dst.strides;
  if (problem.finish == Finish::affine) RESPOOL_TRY(plan_affine(builder, call));
  if (averages_integers(problem.finish)) RESPOOL_TRY(plan_average(builder, call));
  Nesting nesting{.unextended = call.split_axes};
  if (call.tabled_axis != kNoAxis) nesting.unextended.set(call.tabled_axis);
  // The factors repeat only after all the channels.
  if (call.params.interleaved && builder.tiling[call.channel_axis].tiles > 1) {
    nesting.unextended.set(call.channel_axis);
  }
  call.loops = loops_by_element(builder, nesting, has_short_sums(builder.job, builder.pass.src));
  return builder.add(call);
}

}  // namespace finishing
}  // namespace

const PassKind kFinishing{"finish", finishing::offer, finishing::cost, finishing::needs,
                          finishing::prepare};

}  // namespace respool
