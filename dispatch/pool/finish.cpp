// What a pool does to each sum after its last fold: a root, a division or a requantisation.
#include "kernels/pool/finish.hpp"

#include "dispatch/pool/family.hpp"
#include "dispatch/pool/norms.hpp"
#include "dispatch/pool/pooling.hpp"

namespace respool::pool {
namespace {
namespace finish {

bool averages_integers(Finish finish) {
  return finish == Finish::divide || finish == Finish::requantize;
}

// Whether all the windows are finished alike. Only a requantisation minds how many taps are real.
bool is_uniform(const Job& job, const Windows* windows) {
  return windows == nullptr ||
         (job.problem.finish == Finish::divide ? has_one_divisor(*windows) : windows->all_full());
}

// Whether `src` has sums of 8-bit samples in 16 bits.
bool has_short_sums(const Job& job, const Buffer& src) {
  return job.has_vectors() && src.type == DataType::int16 && is_8_bit_integer(job.output.type);
}

void offer(const Job& job, const Buffer& src, Offers& offers) {
  if (job.next(src) != nullptr || src.finished) return;
  const Finish finish = job.problem.finish;
  Buffer finished = src.in_scratch(job.output.type);
  finished.finished = true;
  if (job.precise(src) && src.type != DataType::int32) {
    offers.add_scalar(job.output);
    // Wide lanes keep their type, and leave any rounding to a later pass.
    if (src.type == job.wide_type() && finish != Finish::requantize) {
      offers.add(src.type == job.output.type ? job.output : finished.in_scratch(src.type));
    }
    return;
  }
  offers.add_or_scalar(job.output);
  // A transposition may have put planes in lanes. They all have the same divisors, so an average is
  // best finished there, before it goes back to the order of the output.
  const int lanes = innermost(job.axes, src);
  const bool has_planes_in_lanes = averages_integers(finish) &&
                                   lanes != innermost(job.axes, job.output) &&
                                   !job.axes[lanes].folded();
  if (has_planes_in_lanes || has_reversed_output(job)) offers.add(finished);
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
                          : mapping_cost(job, pass, 4);
  const int lanes = innermost(job.axes, pass.dst);
  if (!averages_integers(finish) || lanes == kNoAxis) return each;
  // Where divisors vary along the axis in lanes, each of its rows is a loop of its own.
  const Axis& axis = job.axes[lanes];
  if (is_uniform(job, axis.windows)) return each;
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

// An average's divisor is the product of its windows' divisors, which change at the borders. This
// cuts the tile into boxes in which they do not, and runs the kernel on each.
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
      own.reciprocals += tile.range(tabled_axis).out_begin * tabled_pixel;
      own.divisors += tile.range(tabled_axis).out_begin * tabled_pixel;
    }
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
    const std::byte* const src = box.src;
    std::byte* const dst = box.dst;
    std::int64_t begin = 0;
    for (const Run& run : tile.range(axis).runs) {
      box.src = src + begin * src_strides[axis];
      box.dst = dst + begin * dst_strides[axis];
      counts[axis] = run.outputs;
      begin += run.outputs;
      split(tile, box, counts, axis + 1,
            {terms.count * static_cast<double>(run.count),
             terms.divisor * static_cast<double>(run.divisor)},
            own);
    }
  }

  PerAxis<std::int64_t> src_strides{};
  PerAxis<std::int64_t> dst_strides{};
  AxisSet split_axes{};
  // The kernel has the constants for each column of this axis, so it need not be cut.
  int tabled_axis = kNoAxis;
  std::int64_t tabled_pixel = 1;
};

Status pack_divisors(const Windows& windows, std::int64_t pixel, Arena& arena, Finishing& params) {
  constexpr std::int64_t kMostShortLanes = 2 * kMostFloatLanes;
  const std::int64_t length = windows.out_length * pixel + kMostShortLanes;
  auto* counts = arena.allocate<float>(3 * length);
  if (counts == nullptr) return out_of_memory("a plan's tables");
  std::fill_n(counts, 3 * length, 1);
  float* divisors = counts + length;
  float* reciprocals = divisors + length;
  for (std::int64_t j = 0; j < windows.out_length; ++j) {
    const Window window = windows.at(j);
    std::fill_n(counts + j * pixel, pixel, static_cast<float>(window.count));
    const auto divisor = static_cast<float>(std::max<std::int64_t>(window.divisor, 1));
    std::fill_n(divisors + j * pixel, pixel, divisor);
    std::fill_n(reciprocals + j * pixel, pixel, 1 / divisor);
  }
  params.counts = counts;
  params.divisors = divisors;
  params.reciprocals = reciprocals;
  return {};
}

// Chooses where to cut the tiles. Cutting the axis that the kernel's columns run along would leave
// slivers of a vector, so that axis gets a table instead, if its pixels are narrow and dense.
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
    if (!is_uniform(builder.job, axis.windows)) {
      // The table is float32, which counts exactly up to 2^24.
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

Status plan_root(Builder& builder, Finishing& params) {
  const double p = params.power = *builder.job.problem.power;
  // For p = 1 the sum is the norm, so it overflows only if the norm does.
  if (p == 1) return {};
  // A sum above the least is accurate even if 2^35 of its powers have underflowed.
  params.trusted = params.precise ? TrustedSums{0x1p-960, std::numeric_limits<double>::max()}
                                  : TrustedSums{0x1p-90, std::numeric_limits<float>::max()};
  // The root multiplies a sum's rounding error by 1/p, so under a tiny p no sum will do.
  const double least_p = builder.job.input.type == DataType::float64 ? 0x1p-3 : 0x1p-16;
  if (p < least_p) params.trusted.least = std::numeric_limits<double>::infinity();
  const Repair* repair = builder.arena.copy(RecomputeZeroNorms(p, builder.job.input.type));
  if (repair == nullptr) return out_of_memory("a plan");
  builder.repair_with(*repair);
  if (FloatGuard::reports(FloatFlag::underflow)) builder.watch(FloatFlag::underflow);
  return {};
}

Status prepare(Builder& builder) {
  const Problem& problem = builder.job.problem;
  SplittingCall call;
  call.params = {builder.conversion(), problem.finish};
  call.params.quantization = problem.quantization;
  call.src_strides = builder.src.strides;
  call.dst_strides = builder.dst.strides;
  if (problem.finish == Finish::root) RESPOOL_TRY(plan_root(builder, call.params));
  if (averages_integers(problem.finish)) RESPOOL_TRY(plan_average(builder, call));
  Nesting nesting{.unextended = call.split_axes};
  if (call.tabled_axis != kNoAxis) nesting.unextended.set(call.tabled_axis);
  call.loops = loops_by_element(builder, nesting, has_short_sums(builder.job, builder.pass.src));
  return builder.add(call);
}

}  // namespace finish
}  // namespace

const PassKind kFinish{
    .name = "pool/finish",
    .offer = finish::offer,
    .has_kernel = takes_types<Finishing>,
    .cost = finish::cost,
    .needs = finish::needs,
    .prepare = finish::prepare,
};

}  // namespace respool::pool
