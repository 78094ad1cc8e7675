// Nearest on every axis at once: permutes within rows, and picks of whole rows.
#include "kernels/nearest/permute.hpp"

#include <bit>

#include "dispatch/common/patches.hpp"
#include "dispatch/common/rules.hpp"
#include "dispatch/nearest/family.hpp"
#include "kernels/nearest/doubled.hpp"
#include "kernels/nearest/halved.hpp"
#include "kernels/nearest/one_by_one.hpp"

namespace respool::nearest {
namespace {
namespace permute {

std::int64_t pixel_bytes_of(const Job& job, const Buffer& src) {
  return pixel_of(job, src, job.next(src)->axis) * bytes_of(src.type);
}

PatchFormat format_of(const Job& job, const Buffer& src, const Vectors& target) {
  const Axis& axis = job.axes[job.next(src)->axis];
  const std::int64_t pixel = pixel_bytes_of(job, src);
  const std::int64_t lane = pixel % 4 == 0 ? 4 : 1;
  std::int64_t vector = target.bytes;
  std::int64_t window = lane == 4 ? vector : target.byte_window;
  if (!target.masks) {
    // Take a half vector if the row is shorter than a whole one, or if a window feeds no more.
    const bool is_short = axis.out_length * pixel < vector;
    const bool hardly_grows = axis.step() > 0.95;
    if (is_short || (lane == 1 && hardly_grows)) vector = window = kPermuteBlockBytes;
    // AVX2 permutes soonest within blocks. One block feeds both if its sources repeat enough.
    if (axis.step() < kStepOfSharedBlock && pixel <= kPermuteBlockBytes)
      window = kPermuteBlockBytes;
  }
  return {.pixel = pixel / lane,
          .lanes = vector / lane,
          .window = window / lane,
          .lane_bytes = lane,
          .places_bytes = window == kPermuteBlockBytes,
          .masks = target.masks};
}

void offer(const Job& job, const Buffer& src, Offers& offers) {
  const Folding* folding = job.next(src);
  if (folding == nullptr || !job.has_vectors() || pixel_bytes_of(job, src) >= job.vectors.bytes ||
      !can_patch(job, src, folding->axis, format_of(job, src, job.vectors))) {
    return;
  }
  offer_folded(job, job.after(src),
               job.output.type == src.type && fits_output_along(job, src, folding->axis), offers);
}

PatchFormat sparse_format(const Job& job, const Buffer& src) {
  const Axis& axis = job.axes[job.next(src)->axis];
  const std::int64_t pixel = pixel_bytes_of(job, src);
  const std::int64_t lane = pixel % 4 == 0 ? 4 : 1;
  const std::int64_t window = lane == 4 ? job.vectors.bytes : job.vectors.byte_window;
  // A store that is wider than what its window feeds would only cross more cache lines.
  const bool feeds_more = static_cast<double>(window) > axis.step() * kPermuteBlockBytes;
  const std::int64_t stored =
      feeds_more ? std::max(window / 2, kPermuteBlockBytes) : kPermuteBlockBytes;
  return {.pixel = pixel / lane,
          .lanes = stored / lane,
          .window = window / lane,
          .lane_bytes = lane,
          .places_bytes = window == kPermuteBlockBytes};
}

// Whether one shuffle can serve whole rows, of which the shorter side has this many pixels.
bool suits_one_shuffle(const Job& job, const Pass& pass, std::int64_t pixels) {
  constexpr std::int64_t kLongestRow = 64 << 10;
  const std::int64_t pixel = pixel_bytes_of(job, pass.src);
  return pixel <= 8 && std::has_single_bit(static_cast<unsigned>(pixel)) &&
         pixels * pixel >= pass.vectors(job).bytes && pixels * pixel <= kLongestRow;
}

bool suits_doubled(const Job& job, const Pass& pass) {
  const Axis& axis = job.axes[job.next(pass.src)->axis];
  if (!Doubled::takes(pass.vectors(job)) || axis.out_length != 2 * axis.in_length ||
      !suits_one_shuffle(job, pass, axis.in_length)) {
    return false;
  }
  std::int64_t j = 0;
  while (j < axis.out_length && axis.picks[j] == j / 2) ++j;
  return j == axis.out_length;
}

bool suits_halved(const Job& job, const Pass& pass) {
  const Axis& axis = job.axes[job.next(pass.src)->axis];
  if (!Halved::takes(job.vectors) || axis.out_length != axis.in_length / 2 || axis.picks[0] > 1 ||
      !suits_one_shuffle(job, pass, axis.out_length)) {
    return false;
  }
  std::int64_t j = 0;
  while (j < axis.out_length && axis.picks[j] == axis.picks[0] + 2 * j) ++j;
  return j == axis.out_length;
}

bool suits_sparse(const Job& job, const Pass& pass) {
  const int index = job.next(pass.src)->axis;
  const PatchFormat format = sparse_format(job, pass.src);
  // Shorter rows are better served by a Patch that stays in a register.
  constexpr std::int64_t kFewestWindows = 4;
  return job.axes[index].step() >= 2 &&
         job.axes[index].in_length * format.pixel >= kFewestWindows * format.window &&
         can_patch(job, pass.src, index, format);
}

// OneByOne makes kLonePixels pixels for each store. A permute is quicker only if its window feeds
// more than that.
bool suits_one_by_one(const Job& job, const Pass& pass) {
  if (!OneByOne::takes(job.vectors) || pixel_bytes_of(job, pass.src) > kWidestLonePixel ||
      !suits_sparse(job, pass)) {
    return false;
  }
  const PatchFormat format = sparse_format(job, pass.src);
  const double pixels =
      patch_yield(job.axes[job.next(pass.src)->axis], format) / static_cast<double>(format.pixel);
  return pixels <= kLonePixels;
}

// Without VBMI, AVX-512's window of bytes is a single block, which leaves most of its vector empty.
bool suits_half_width(const Job& job, const Pass& pass) {
  return format_of(job, pass.src, job.vectors).places_bytes &&
         can_patch(job, pass.src, job.next(pass.src)->axis, format_of(job, pass.src, kAvx2Vectors));
}

constexpr Variant kDoubled{"doubled", suits_doubled};
constexpr Variant kDoubledHalfWidth{"doubled_half_width", suits_doubled, true};
constexpr Variant kHalved{"halved", suits_halved};
constexpr Variant kOneByOne{"one_by_one", suits_one_by_one};
constexpr Variant kSparse{"sparse", suits_sparse};
constexpr Variant kHalfWidth{"half_width", suits_half_width, true};
constexpr std::array kVariants{&kDoubled,  &kDoubledHalfWidth, &kHalved,
                               &kOneByOne, &kSparse,           &kHalfWidth};

bool is_doubled(const Pass& pass) { return pass.is(kDoubled) || pass.is(kDoubledHalfWidth); }

PatchFormat format_of(const Job& job, const Pass& pass) {
  return pass.is(kSparse) || pass.is(kHalved) ? sparse_format(job, pass.src)
                                              : format_of(job, pass.src, pass.vectors(job));
}

double cost(const Job& job, const Pass& pass) {
  constexpr double kPerPlane = 25;
  const Folding& folding = *job.next(pass.src);
  double planes = elements_in(job.axes, pass.dst) / row_along(job, pass, folding.axis);
  double share = 1;
  if (folding.axis > 0) {
    const Axis& rows = job.axes[folding.axis - 1];
    planes /= static_cast<double>(rows.out_length);
    // Two rows with one source are made at once.
    share = std::clamp(rows.step(), 0.5, 1.0);
  }
  if (pass.is(kOneByOne)) {
    const auto pixel = static_cast<double>(pixel_of(job, pass.src, folding.axis));
    return elements_in(job.axes, pass.dst) / pixel + kPerPlane * planes;
  }
  const PatchFormat format = format_of(job, pass);
  return share * permuting_cost(job, pass, format, job.tuning.permute + job.tuning.store) +
         kPerPlane * planes;
}

Needs needs(const Job& job, const Pass& pass) {
  Needs needs = needs_rows(job, pass, pass.is(kSparse) || pass.is(kOneByOne) ? 16 : 4, 4);
  if (is_doubled(pass) || pass.is(kHalved)) needs.whole(job.axes, job.next(pass.src)->axis);
  return needs;
}

OneByOne one_by_one_for(const Builder& builder) {
  const Axis& axis = builder.axes[builder.folding().axis];
  const std::int32_t* last =
      std::find(axis.picks, axis.picks + axis.out_length, axis.in_length - 1);
  return {pixel_bytes_of(builder.job, builder.pass.src), axis.picks, last - axis.picks};
}

Status prepare(Builder& builder) {
  if (builder.pass.is(kOneByOne))
    return builder.add(loops_of_picks(builder), one_by_one_for(builder));
  if (builder.pass.is(kHalved)) {
    return builder.add(
        loops_of_picks(builder),
        Halved{pixel_bytes_of(builder.job, builder.pass.src),
               builder.axes[builder.folding().axis].picks[0], builder.streams_src()});
  }
  if (is_doubled(builder.pass)) {
    return builder.add(loops_of_picks(builder),
                       Doubled{pixel_bytes_of(builder.job, builder.pass.src), builder.streams_dst(),
                               builder.overflows_caches()});
  }
  const int axis = builder.folding().axis;
  PatchFormat format = format_of(builder.job, builder.pass);
  const std::int64_t lane = format.lane_bytes;
  Permute params{{}, format.lanes * lane, format.window * lane, lane, format.pixel * lane};
  params.streams_dst = builder.streams_dst();
  if (builder.pass.is(kSparse)) {
    RESPOOL_TRY(pack_patches(builder, axis, format, params.patches));
    // A large source pushes even a small destination out of the cache.
    params.streams_dst |= builder.streams_src();
    return builder.add(loops_of_picks(builder), PermuteSparse{params});
  }
  format.repeats = true;
  RESPOOL_TRY(pack_patches(builder, axis, format, params.patches));
  const std::int64_t tiles = builder.tiling[axis].tiles;
  const std::int64_t distinct = params.patches.first[tiles];
  std::int64_t vectors = 0;
  for (const Patch& patch : std::span(params.patches.list, distinct)) vectors += patch.repeats;
  // Following the repeats writes rows out of order. That pays only if one Patch covers the row, or
  // if a few replace a table too long to stay in the first-level cache beside the data.
  constexpr std::int64_t kLongestCheapTable = 64;
  const std::int64_t few = vectors <= kLongestCheapTable ? 1 : std::max(vectors / 8, 3 * tiles);
  params.periodic = distinct < vectors && distinct <= few;
  format.repeats = params.periodic;
  if (!params.periodic && distinct < vectors) {
    RESPOOL_TRY(pack_patches(builder, axis, format, params.patches));
  }
  return builder.add(loops_of_picks(builder), params);
}

}  // namespace permute
}  // namespace

const PassKind kPermute{
    .name = "nearest/permute",
    .offer = permute::offer,
    .variants = permute::kVariants,
    .cost = permute::cost,
    .needs = permute::needs,
    .prepare = permute::prepare,
};

}  // namespace respool::nearest
