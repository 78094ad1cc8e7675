// Short filters that shrink planes of integers, by loading only the samples that carry weight.
#include "kernels/filter/planes_sparse.hpp"

#include <cstring>

#include "dispatch/common/patches.hpp"
#include "dispatch/common/two_axes.hpp"
#include "dispatch/filter/family.hpp"

namespace respool::filter {
namespace {
namespace planes_sparse {

constexpr std::int64_t kLaneBytes = sizeof(float);

// What each load reads, and how many outputs it feeds.
struct Load {
  std::int64_t bytes;
  std::int64_t outputs;

  [[nodiscard]] bool is_window() const { return bytes > kPermuteBlockBytes; }
};

constexpr Load kBlock{16, 4};
constexpr Load kHalfBlock{8, 2};
constexpr Load kLane{4, 1};
// The fewer the loads, the quicker a vector is put together.
constexpr std::array kWindowLoads{Load{64, 16}, Load{64, 8}, Load{64, 4}};

// The samples that the outputs of one row need.
struct Row {
  const Filter& filter;
  std::int64_t pixel;
  std::int64_t sample_bytes;
  std::int64_t outputs;
  std::int64_t source_bytes;

  Row(const Job& job, const Buffer& src, int axis)
      : filter(*job.axes[axis].filter),
        pixel(pixel_of(job, src, axis)),
        sample_bytes(bytes_of(src.type)),
        outputs(job.axes[axis].out_length * pixel),
        source_bytes(job.axes[axis].in_length * pixel * sample_bytes) {}

  // The spare lanes after the row's end repeat its last output.
  [[nodiscard]] std::int64_t entry(std::int64_t x, int tap) const {
    return std::min(x, outputs - 1) / pixel * filter.pitch + tap;
  }
  [[nodiscard]] std::int64_t place(std::int64_t x, int tap) const {
    return (filter.sources[entry(x, tap)] * pixel + std::min(x, outputs - 1) % pixel) *
           sample_bytes;
  }

  // The first and the last byte of a pair of taps, over the outputs that one load feeds.
  [[nodiscard]] std::array<std::int64_t, 2> reach(std::int64_t x, int tap, const Load& load) const {
    std::array<std::int64_t, 2> reach{source_bytes, 0};
    for (std::int64_t lane = x; lane < x + load.outputs; ++lane) {
      reach[0] = std::min(reach[0], place(lane, tap));
      reach[1] = std::max(reach[1],
                          place(lane, std::min(tap + 1, filter.most_taps - 1)) + sample_bytes - 1);
    }
    return reach;
  }

  [[nodiscard]] bool fits(const Load& load) const {
    for (std::int64_t x = 0; x < outputs; x += load.outputs) {
      for (int tap = 0; tap < filter.most_taps; tap += 2) {
        const auto [first, last] = reach(x, tap, load);
        if (last - first >= load.bytes) return false;
      }
    }
    return source_bytes >= load.bytes;
  }

  // Null if the target has no such permute, or the outputs lie too far apart.
  [[nodiscard]] const Load* window(const Vectors& vectors) const {
    for (const Load& load : kWindowLoads) {
      if (vectors.byte_window == load.bytes && fits(load)) return &load;
    }
    return nullptr;
  }
};

Row row_of(const Job& job, const Pass& pass) { return {job, pass.src, two_axes(job, pass).inner}; }

bool suits_windows(const Job& job, const Pass& pass) {
  return row_of(job, pass).window(job.vectors) != nullptr;
}

template <const Load& kLoad>
bool suits(const Job& job, const Pass& pass) {
  return row_of(job, pass).fits(kLoad);
}

constexpr Variant kWindows{"windows", suits_windows};
constexpr Variant kBlocks{"blocks", suits<kBlock>};
constexpr Variant kHalfBlocks{"half_blocks", suits<kHalfBlock>};
constexpr std::array kVariants{&kWindows, &kBlocks, &kHalfBlocks};

Load load_of(const Job& job, const Pass& pass) {
  if (pass.is(kWindows)) return *row_of(job, pass).window(job.vectors);
  return pass.is(kBlocks) ? kBlock : pass.is(kHalfBlocks) ? kHalfBlock : kLane;
}

void offer(const Job& job, const Buffer& src, Offers& offers) {
  if (!job.weighs_floats() || src.place != Place::input || !is_integer(src.type) ||
      bytes_of(src.type) > 2)
    return;
  const TwoAxes two = outer_then_inner(job, src);
  if (two.foldings == 0) return;
  // A tile takes whole rows.
  constexpr std::int64_t kLongestRow = 8 << 10;
  const Axis& columns = job.axes[two.inner];
  const std::int64_t pixel = pixel_of(job, src, two.inner);
  if (!job.axes[two.outer].filter->uniform() || !columns.filter->uniform() || columns.step() <= 1 ||
      pixel >= kNarrowestRow || columns.out_length * pixel > kLongestRow ||
      !fits_row_table(columns, pixel) || !is_row_of_pixels(job, src, two.inner)) {
    return;
  }
  offer_folded(job, job.after(src, two.foldings), fits_output_along(job, src, two.inner), offers);
}

// A variant has checked that its own loads reach their taps.
bool has_kernel(const Job& job, const Pass& pass, const Vectors& vectors) {
  return takes_types<PlanesSparse>(job, pass, vectors) &&
         (pass.variant != nullptr || suits<kLane>(job, pass));
}

double cost(const Job& job, const Pass& pass) {
  const TwoAxes two = two_axes(job, pass);
  const auto taps = static_cast<double>(job.axes[two.inner].taps());
  const double parts =
      lanes_of(job, DataType::float32) / static_cast<double>(load_of(job, pass).outputs);
  // Each part is a load and an insertion, and each tap a shuffle, a conversion and a product.
  const double per_source_row = 0.6 * parts * std::ceil(taps / 2) + 1.5 * taps;
  return many_rows_factor(job, pass) *
         cost_of(job, pass,
                 {.row = row_along(job, pass, two.inner),
                  .lanes = lanes_of(job, DataType::float32),
                  .per_vector = static_cast<double>(job.axes[two.outer].taps()) * per_source_row +
                                taps + store_cost(job, pass.dst.type),
                  .per_row = 20,
                  .parts = 0});
}

Needs needs(const Job& job, const Pass& pass) {
  const TwoAxes two = two_axes(job, pass);
  Needs needs = whole_pixels(job, pass.src, two.inner);
  needs.whole(job.axes, two.inner);
  needs.multiple[two.outer] = kMostSparseRows;
  return needs;
}

// Writes the entries of the Group at x for the pair of taps from `first_tap`, whose loads have
// these starts. Returns their end.
std::byte* write_pair(const Row& row, const Load& load, const PlanesSparse& params, std::int64_t x,
                      int first_tap, const std::int32_t* starts, std::byte* entries) {
  constexpr int kZero = 0x80;
  const std::int64_t lanes = params.parts * load.outputs;
  const std::int64_t vector_bytes = lanes * kLaneBytes;
  const std::int64_t first_byte = params.sample_scale == 1 ? 0 : kLaneBytes - row.sample_bytes;
  std::byte* const picks = entries;
  if (load.is_window()) entries = std::fill_n(picks, vector_bytes, std::byte{0});
  for (int tap = first_tap; tap < first_tap + 2 && tap < params.taps;
       ++tap, entries += 2 * vector_bytes) {
    std::memset(entries, kZero, vector_bytes);
    for (std::int64_t lane = 0, at = 0; lane < lanes; ++lane, at += kLaneBytes) {
      const std::int64_t part = lane / load.outputs;
      const std::int64_t loaded = row.place(x + lane, tap) - starts[part];
      // Where the sample lies once the parts are put together.
      const std::int64_t place =
          load.is_window() ? at + tap % 2 * kLaneBytes / 2 : part * load.bytes + loaded;
      for (std::int64_t b = 0; b < row.sample_bytes; ++b) {
        if (load.is_window()) picks[place + b] = static_cast<std::byte>(loaded + b);
        entries[at + first_byte + b] = static_cast<std::byte>(place % kBlock.bytes + b);
      }
      std::memcpy(entries + vector_bytes + at, row.filter.weights + row.entry(x + lane, tap),
                  kLaneBytes);
    }
  }
  return entries;
}

Status pack(const Builder& builder, int axis, PlanesSparse& params) {
  const Row row(builder.job, builder.pass.src, axis);
  const Load load = load_of(builder.job, builder.pass);
  const std::int64_t vector_bytes = builder.job.vectors.bytes;
  const std::int64_t lanes = vector_bytes / kLaneBytes;
  params.row = row.outputs;
  params.parts = lanes / load.outputs;
  params.has_windows = load.is_window();
  const std::int64_t pairs = ceil_div(row.outputs, lanes) * ceil_div(params.taps, 2);
  constexpr std::int64_t kMostVectorsInPair = 5;
  auto* starts = builder.arena.allocate<std::int32_t>(pairs * params.parts);
  auto* entries = builder.arena.allocate<std::byte>(pairs * kMostVectorsInPair * vector_bytes);
  if (starts == nullptr || entries == nullptr) return out_of_memory("a plan's tables");
  params.starts = starts;
  params.entries = entries;
  const std::int64_t edge = tile_range(builder.axes[axis], builder.tiling[axis], 0).in_begin *
                            row.pixel * row.sample_bytes;
  for (std::int64_t x = 0; x < row.outputs; x += lanes) {
    for (int tap = 0; tap < params.taps; tap += 2, starts += params.parts) {
      for (std::int64_t part = 0; part < params.parts; ++part) {
        const std::int64_t first = row.reach(x + part * load.outputs, tap, load)[0];
        // A load near the row's end starts early, so that it stays inside.
        starts[part] = static_cast<std::int32_t>(std::min(first, row.source_bytes - load.bytes));
      }
      entries = write_pair(row, load, params, x, tap, starts, entries);
      // The kernel's offsets count from the tile's edge.
      for (std::int64_t part = 0; part < params.parts; ++part)
        starts[part] -= static_cast<std::int32_t>(edge);
    }
  }
  return {};
}

Status prepare(Builder& builder) {
  const TwoAxes two = two_axes(builder.job, builder.pass);
  const DataType type = builder.pass.src.type;
  PlanesSparse params{builder.conversion(), builder.axes[two.outer].filter,
                      builder.axes[two.outer].out_length, builder.axes[two.inner].taps()};
  if (range_of(type).lowest < 0) params.sample_scale = bytes_of(type) == 1 ? 0x1p-24F : 0x1p-16F;
  params.streams_src = builder.streams_src();
  RESPOOL_TRY(pack(builder, two.inner, params));
  return builder.add(loops_over_rows(builder), params);
}

}  // namespace planes_sparse
}  // namespace

const PassKind kPlanesSparse{
    .name = "filter/planes_sparse",
    .offer = planes_sparse::offer,
    .has_kernel = planes_sparse::has_kernel,
    .variants = planes_sparse::kVariants,
    .cost = planes_sparse::cost,
    .needs = planes_sparse::needs,
    .prepare = planes_sparse::prepare,
};

}  // namespace respool::filter
