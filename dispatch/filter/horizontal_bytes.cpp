// A filter in fixed point within rows, which picks its bytes straight from the source. Where output
// rows share few source rows, it folds those too.
#include "kernels/filter/horizontal_bytes.hpp"

#include <cstring>

#include "dispatch/common/patches.hpp"
#include "dispatch/common/two_axes.hpp"
#include "dispatch/filter/family.hpp"

namespace respool::filter {
namespace {
namespace horizontal_bytes {

std::int64_t pairs_of(const Axis& axis) { return ceil_div(axis.taps(), 2); }

PatchFormat format_of(const Job& job, const Buffer& src, const Vectors& target, int windows) {
  const int axis = job.next(src)->axis;
  const std::int64_t pixel = pixel_of(job, src, axis);
  return {.pixel = pixel,
          .lanes = target.byte_window / 2,
          .window = windows * target.byte_window,
          .span = 2,
          .beyond = 2 * (pairs_of(job.axes[axis]) - 1) * pixel};
}

// A row of up to one block takes AVX2's kernel, which gives each block of a vector a row.
const Vectors& target_for(const Job& job, const Buffer& src) {
  const int axis = job.next(src)->axis;
  const bool is_short = job.axes[axis].out_length * pixel_of(job, src, axis) <= kPermuteBlockBytes;
  return is_short && job.vectors.byte_window > kPermuteBlockBytes ? kAvx2Vectors : job.vectors;
}

// About how many outputs a window could feed, if a Patch had the lanes.
double yield_of(const Axis& axis, const PatchFormat& format) {
  const auto pixel = static_cast<double>(format.pixel);
  const auto window = static_cast<double>(format.window);
  const double steps = std::max(window / pixel - 2, 0.0) / std::max(axis.step(), 1e-6);
  // If the next output's taps never fit too, the rest of the window is wasted.
  return std::min((steps < 0.75 ? 1 : steps + 1) * pixel, window - pixel);
}

// The entries that HorizontalBytes describes.
class PairPacker final : public PatchPacker {
 public:
  using PatchPacker::PatchPacker;

 private:
  // Near the end of the input's row the pairs start early, so that all of them lie inside it.
  [[nodiscard]] std::array<std::int64_t, 2> reach(std::int64_t output,
                                                  int /*load*/) const override {
    const std::int64_t first =
        std::min<std::int64_t>(filter_.sources[output * filter_.pitch], last_source_);
    return {first, first + 1};
  }

  void write(std::byte* entries, std::int64_t lane, std::int64_t output, std::int64_t channel,
             const Starts& starts) const override {
    const std::int64_t entry = builder_.pass.vectors(builder_.job).byte_window;
    const std::int64_t pair_bytes = 4 * format_.lanes;
    const bool adds_pairs = builder_.job.vectors.adds_pairs;
    entries += adds_pairs ? lane / 4 % 2 * entry + lane / 8 * 16 + lane % 4 * 4 : 2 * lane;
    const auto put = [&](std::int64_t tap, std::int64_t value) {
      const auto bits = static_cast<std::uint16_t>(value);
      std::memcpy(entries + tap / 2 * pair_bytes + tap % 2 * (adds_pairs ? 2 : entry), &bits, 2);
    };
    // This place makes the shuffle clear the high byte of a lane.
    constexpr std::int64_t kHighZero = 0x8000;
    const std::int64_t first = reach(output, 0)[0];
    for (int t = 0; t < 2; ++t)
      put(t, kHighZero + (first + t) * format_.pixel + channel - starts[0]);
    const std::int64_t at = output * filter_.pitch;
    for (std::int64_t t = 0; t < filter_.counts[output]; ++t) {
      put(2 + filter_.sources[at] - first + t, filter_.fixed.weights[at + t]);
    }
  }

  const Filter& filter_ = *axis_.filter;
  std::int64_t last_source_ =
      builder_.src.place == Place::input ? axis_.in_length - 2 * pairs_of(axis_) : kMostExtent;
};

void offer(const Job& job, const Buffer& src, Offers& offers) {
  if (!job.arithmetic.fixed_point || src.foldings > 0 || !job.has_vectors()) return;
  const int index = job.next(src)->axis;
  const Axis& axis = job.axes[index];
  // Each lane has all the weights, so a very long filter would make the table huge.
  constexpr std::int64_t kMostTaps = 64;
  const FixedPoint& fixed = axis.filter->fixed;
  if (!fixed.sums || fixed.low_weights != nullptr || axis.taps() > kMostTaps ||
      pixel_of(job, src, index) >= kNarrowestByteRow ||
      (src.place == Place::input && axis.in_length < 2 * pairs_of(axis)) ||
      !can_patch(job, src, index, format_of(job, src, target_for(job, src), 1))) {
    return;
  }
  const bool fits_output = fits_output_along(job, src, index);
  offer_folded(job, job.after(src), fits_output, offers);
  const TwoAxes two = inner_then_outer(job, src);
  if (two.foldings != job.arithmetic.count || !job.vectors.specialised) return;
  const Filter& across = *job.axes[two.outer].filter;
  if (!across.fixed.sums && across.most_taps == 2 * pairs_of(axis)) {
    const Buffer folded = job.after(src, two.foldings).in_scratch(src.type);
    offers.add(fits_output && job.complete(folded) ? job.output : folded);
  }
}

bool suits_half_width(const Job& job, const Pass& pass) {
  return target_for(job, pass.src) != job.vectors;
}

// A shuffle of two windows is slower, and pays once one window would leave lanes empty.
bool suits_two_windows(const Job& job, const Pass& pass) {
  const int axis = job.next(pass.src)->axis;
  const PatchFormat one = format_of(job, pass.src, job.vectors, 1);
  return job.vectors.joins_windows && row_along(job, pass, axis) > kPermuteBlockBytes &&
         1.1 * yield_of(job.axes[axis], one) < static_cast<double>(one.lanes) &&
         can_patch(job, pass.src, axis, format_of(job, pass.src, job.vectors, 2));
}

// Where outputs lie so far apart that a window feeds only half of a Patch's lanes, two windows can
// share the arithmetic. That gains enough only in the kernel that folds the rows too.
bool suits_half_patches(const Job& job, const Pass& pass) {
  const PatchFormat whole = format_of(job, pass.src, job.vectors, 1);
  return HorizontalBytes::takes_half_patches(pass.vectors(job), pass.src.type) &&
         !job.vectors.joins_windows && two_axes(job, pass).outer != kNoAxis &&
         2 * yield_of(job.axes[job.next(pass.src)->axis], whole) <=
             static_cast<double>(whole.lanes);
}

constexpr Variant kHalfWidth{"half_width", suits_half_width, true};
constexpr Variant kTwoWindows{"two_windows", suits_two_windows};
constexpr Variant kHalfPatches{"half_patches", suits_half_patches};
constexpr Variant kBorrowedHalfPatches{"half_patches_half_width", suits_half_patches, true};
constexpr std::array kVariants{&kHalfWidth, &kTwoWindows, &kHalfPatches, &kBorrowedHalfPatches};

bool has_half_patches(const Pass& pass) {
  return pass.is(kHalfPatches) || pass.is(kBorrowedHalfPatches);
}

PatchFormat format_of(const Job& job, const Pass& pass) {
  PatchFormat format = format_of(job, pass.src, pass.vectors(job), pass.is(kTwoWindows) ? 2 : 1);
  if (has_half_patches(pass)) format.lanes /= 2;
  return format;
}

double cost(const Job& job, const Pass& pass) {
  const TwoAxes two = two_axes(job, pass);
  const Axis& axis = job.axes[two.inner];
  const PatchFormat format = format_of(job, pass);
  const auto lanes = static_cast<double>(format.lanes);
  const double yield = std::min(yield_of(axis, format), lanes);
  const double rows_in_vector = static_cast<double>(job.vectors.bytes) / (2 * lanes);
  // The source rows of one output row. If they are folded too, each has one more product.
  const double rows =
      two.outer != kNoAxis ? 1.2 * static_cast<double>(job.axes[two.outer].taps()) : 1;
  // A shuffle of two windows takes two loads, and twice as long.
  const double windows = pass.is(kTwoWindows) ? 2 : 1;
  const double per_row =
      windows * static_cast<double>(pairs_of(axis)) * (0.4 + job.tuning.permute / rows_in_vector);
  return cost_of(job, pass,
                 {.row = row_along(job, pass, two.inner),
                  .lanes = yield,
                  .per_vector = rows * per_row + job.tuning.store * (yield < lanes ? 2 : 1),
                  .per_row = 8 + 4 * rows,
                  .parts = 1});
}

// With this many rows, few are recomputed at a tile's edge, or repeated to fill its last group.
Needs needs(const Job& job, const Pass& pass) {
  return needs_rows(job, pass, 8 * kRowsAtOnce, kRowsAtOnce);
}

Status prepare(Builder& builder) {
  const TwoAxes two = two_axes(builder.job, builder.pass);
  const Axis& axis = builder.axes[two.inner];
  const PatchFormat format = format_of(builder.job, builder.pass);
  HorizontalBytes params{builder.conversion(), axis.filter->fixed, format.pixel};
  params.two_windows = builder.pass.is(kTwoWindows);
  params.half_patches = has_half_patches(builder.pass);
  const std::int64_t entry_bytes = (2 + 2 * pairs_of(axis)) * 2 * format.lanes;
  RESPOOL_TRY(PairPacker(builder, two.inner, format).pack(entry_bytes, params.patches));
  if (two.outer == kNoAxis) return builder.add(loops_along(builder), params);
  params.across = builder.axes[two.outer].filter;
  return builder.add(loops_over_rows(builder), params);
}

}  // namespace horizontal_bytes
}  // namespace

const PassKind kHorizontalBytes{
    .name = "filter/horizontal_bytes",
    .offer = horizontal_bytes::offer,
    .has_kernel = takes_types<HorizontalBytes>,
    .variants = horizontal_bytes::kVariants,
    .cost = horizontal_bytes::cost,
    .needs = horizontal_bytes::needs,
    .prepare = horizontal_bytes::prepare,
};

}  // namespace respool::filter
