#include "dispatch/common/patches.hpp"

#include <cstring>

#include "dispatch/common/rules.hpp"

namespace respool {

// One Patch. Its figures count lanes from the start of the whole row.
struct PatchPacker::Cut {
  std::int64_t x;
  std::int64_t count;  // The outputs that it computes.
  Starts starts;
  std::int64_t repeats = 1;
  std::int64_t advance = 0;
};

namespace {

// Whether an output has the weights of an earlier one, on sources `advance` further on.
bool is_shifted(const Axis& axis, std::int64_t earlier, std::int64_t later, std::int64_t advance) {
  if (axis.picks != nullptr) return axis.picks[later] == axis.picks[earlier] + advance;
  const Filter& filter = *axis.filter;
  for (std::int64_t t = 0; t < filter.most_taps; ++t) {
    const std::int64_t a = earlier * filter.pitch + t;
    const std::int64_t b = later * filter.pitch + t;
    const bool weighs_alike = filter.weights != nullptr
                                  ? filter.weights[a] == filter.weights[b]
                                  : filter.precise_weights[a] == filter.precise_weights[b];
    if (!weighs_alike || filter.sources[b] != filter.sources[a] + advance) return false;
  }
  return true;
}

// The entries that pack_patches() describes.
class TapPacker final : public PatchPacker {
 public:
  using PatchPacker::PatchPacker;

  [[nodiscard]] std::int64_t entry_bytes() const {
    return vector_bytes_ * (axis_.picks != nullptr ? 1 : 2 * taps_ + (axis_.windows ? 1 : 0));
  }

 private:
  [[nodiscard]] std::array<std::int64_t, 2> reach(std::int64_t output, int load) const override {
    if (axis_.picks != nullptr) return {axis_.picks[output], axis_.picks[output]};
    if (const Filter* filter = axis_.filter) {
      const std::int32_t* sources =
          filter->sources + output * filter->pitch + load * taps_per_load_;
      return {sources[0], sources[taps_per_load_ - 1]};
    }
    const Window window = axis_.windows->at(output);
    return {window.first, window.first + (window.count - 1) * axis_.windows->dilation};
  }

  void write(std::byte* entries, std::int64_t lane, std::int64_t output, std::int64_t channel,
             const Starts& starts) const override {
    const auto put = [&](std::int64_t vector, auto value) {
      std::memcpy(entries + vector * vector_bytes_ + lane * sizeof value, &value, sizeof value);
    };
    const auto put_place = [&](std::int64_t t, std::int64_t source) {
      const auto place = static_cast<std::uint32_t>(
          source * format_.pixel + channel - starts[t < taps_per_load_ ? 0 : t / taps_per_load_]);
      // The place of each four bytes, or that of each byte in them.
      const auto word = [&](std::uint32_t index) {
        return format_.places_bytes ? 0x03020100 + 0x04040404 * index : index;
      };
      if (format_.lane_bytes == 1) return put(2 * t, static_cast<std::uint8_t>(place));
      if (format_.lane_bytes == 4) return put(2 * t, word(place));
      put(2 * t, std::array{word(2 * place), word(2 * place + 1)});
    };
    if (axis_.picks != nullptr) return put_place(0, axis_.picks[output]);
    if (const Filter* filter = axis_.filter) {
      for (std::int64_t t = 0, at = output * filter->pitch; t < taps_; ++t, ++at) {
        put_place(t, filter->sources[at]);
        if (filter->weights != nullptr) put(2 * t + 1, filter->weights[at]);
        if (filter->weights == nullptr) put(2 * t + 1, filter->precise_weights[at]);
      }
      return;
    }
    // A window that is cut short repeats its first tap, which a sum masks out.
    const Window window = axis_.windows->at(output);
    for (std::int64_t t = 0; t < taps_; ++t) {
      put_place(t, window.first + (t < window.count ? t * axis_.windows->dilation : 0));
      put(2 * t + 1, std::int32_t{t < window.count ? -1 : 0});
    }
    const bool divides = takes_means(builder_);
    put(2 * taps_, divides ? mean_factor(static_cast<double>(window.divisor)) : 1.0F);
  }

  std::int64_t taps_ = axis_.taps();
  std::int64_t taps_per_load_ = taps_ / format_.loads;
  std::int64_t vector_bytes_ = format_.lanes * format_.lane_bytes;
};

}  // namespace

PatchPacker::PatchPacker(const Builder& builder, int axis, const PatchFormat& format)
    : builder_(builder), axis_(builder.axes[axis]), format_(format), index_(axis) {
  // In scratch a load may run past the end of a row.
  const std::int64_t read = builder.src.place == Place::input ? format.window + format.beyond : 0;
  last_start_ = std::max<std::int64_t>(axis_.in_length * format.pixel - read, 0);
}

// As many of the `most` outputs from x as the loads can feed.
PatchPacker::Cut PatchPacker::fit(std::int64_t x, std::int64_t most) const {
  const std::int64_t pixel = format_.pixel;
  const std::int64_t first_output = x / pixel;
  Cut cut{x, most, {}};
  for (int load = 0; load < format_.loads; ++load) {
    std::int64_t low = last_start_;
    std::int64_t high = 0;
    std::int64_t output = first_output;
    std::int64_t channel = x - output * pixel;
    std::array<std::int64_t, 2> sources{};
    for (std::int64_t i = 0; i < cut.count; ++i) {
      if (i == 0 || channel == 0) sources = reach(output, load);
      const std::int64_t lowest = std::min(low, sources[0] * pixel + channel);
      high = std::max(high, sources[1] * pixel + channel);
      if (high - lowest >= format_.window) cut.count = i;
      if (i < cut.count) low = lowest;
      if (++channel == pixel) {
        channel = 0;
        ++output;
      }
    }
    cut.starts[load] = low;
  }
  return cut;
}

// The Patch that comes next at x, in a tile whose outputs are [begin, end).
PatchPacker::Cut PatchPacker::cut(std::int64_t x, std::int64_t begin, std::int64_t end) const {
  // A whole vector that overlaps the Patch before is quicker to store than a partial one.
  if (const std::int64_t back = end - format_.lanes; begin <= back && back < x) {
    if (const Cut last = fit(back, format_.lanes); last.count == format_.lanes) return last;
  }
  Cut next = fit(x, std::min(format_.lanes, end - x));
  if (format_.repeats) repeat(next, end);
  return next;
}

// Repeats a Patch for as long as its outputs' taps recur, and its loads and stores fit the rows.
void PatchPacker::repeat(Cut& cut, std::int64_t end) const {
  const std::int64_t pixel = format_.pixel;
  const Windows* windows = axis_.windows;
  if (windows != nullptr && windows->adaptive) return;
  // Regular windows always recur, so it pays to stop at a whole pixel.
  if (windows != nullptr && cut.x % pixel == 0 && cut.count > pixel) cut.count -= cut.count % pixel;
  std::int64_t more = (end - cut.x - format_.lanes) / cut.count;
  if (more <= 0 || cut.count % pixel != 0) return;
  const std::int64_t first = cut.x / pixel;
  const std::int64_t period = cut.count / pixel;
  const std::int64_t advance = reach(first + period, 0)[0] - reach(first, 0)[0];
  if (advance <= 0) return;
  const std::int64_t start = *std::max_element(cut.starts.begin(), cut.starts.end());
  more = std::min(more, (last_start_ - start) / (advance * pixel));
  std::int64_t recurring = first + period;  // The end of the outputs that recur.
  if (windows != nullptr) {
    if (windows->start(first) < 0 || windows->in_length < windows->span()) return;
    recurring = (windows->in_length - windows->span() + windows->pad_begin) / windows->stride + 1;
  } else {
    while (recurring * pixel < cut.x + (more + 1) * cut.count &&
           is_shifted(axis_, recurring - period, recurring, advance)) {
      ++recurring;
    }
  }
  // A filter's kernel takes longer to set out on a few repeats than it saves by them.
  constexpr std::int64_t kFewestRepeats = 4;
  const std::int64_t repeats = std::min((recurring * pixel - cut.x) / cut.count, more + 1);
  if (repeats < (axis_.filter != nullptr ? kFewestRepeats : 2)) return;
  cut.repeats = repeats;
  cut.advance = advance * pixel;
}

Status PatchPacker::pack(std::int64_t entry_bytes, Patches& patches) const {
  const AxisTiling& tiling = builder_.tiling[index_];
  const std::int64_t pixel = format_.pixel;
  const auto for_each_cut = [&](const Range& range, auto visit) {
    const std::int64_t begin = range.out_begin * pixel;
    const std::int64_t end = begin + range.out_count * pixel;
    for (std::int64_t x = begin; x < end;) {
      const Cut next = cut(x, begin, end);
      visit(next, std::min(format_.lanes, end - next.x));
      x = next.x + next.count * next.repeats;
    }
  };
  std::int64_t total = 0;
  for (std::int64_t tile = 0; tile < tiling.tiles; ++tile) {
    for_each_cut(tile_range(axis_, tiling, tile), [&](const Cut&, std::int64_t) { ++total; });
  }
  auto* first = builder_.arena.allocate<std::int32_t>(tiling.tiles + 1);
  auto* list = builder_.arena.allocate<Patch>(total);
  auto* starts = builder_.arena.allocate<std::int32_t>(total * format_.loads);
  auto* entries = builder_.arena.allocate<std::byte>(total * entry_bytes);
  if (!first || !list || !starts || !entries) return out_of_memory("a plan's tables");
  std::memset(entries, 0, total * entry_bytes);
  const std::int64_t row =
      builder_.src.place == Place::input ? axis_.in_length * pixel : kMostExtent;
  patches = {axis_.taps(), format_.loads, std::min(format_.window, row), entry_bytes, first, list,
             starts,       entries};

  const Pass& pass = builder_.pass;
  const std::int64_t elements = pixel_of(builder_.job, pass.src, index_);
  const auto in_bytes_of = [&](const Buffer& buffer) {
    return [size = elements * bytes_of(buffer.type) / pixel](std::int64_t lanes) {
      return static_cast<std::int32_t>(lanes * size);
    };
  };
  const auto src_bytes = in_bytes_of(pass.src);
  const auto dst_bytes = in_bytes_of(pass.dst);
  first[0] = 0;
  for (std::int64_t tile = 0; tile < tiling.tiles; ++tile) {
    const Range range = tile_range(axis_, tiling, tile);
    for_each_cut(range, [&](const Cut& next, std::int64_t stored) {
      *list++ = {dst_bytes(next.x - range.out_begin * pixel), dst_bytes(stored),
                 static_cast<std::int32_t>(next.repeats), src_bytes(next.advance),
                 dst_bytes(next.count)};
      for (int load = 0; load < format_.loads; ++load) {
        *starts++ = src_bytes(next.starts[load] - range.in_begin * pixel);
      }
      for (std::int64_t lane = 0, output = next.x / pixel; lane < next.count; ++output) {
        std::int64_t channel = next.x + lane - output * pixel;
        for (; channel < pixel && lane < next.count; ++channel) {
          write(entries, lane++, output, channel, next.starts);
        }
      }
      entries += entry_bytes;
    });
    first[tile + 1] = static_cast<std::int32_t>(list - patches.list);
  }
  return {};
}

Status pack_patches(const Builder& builder, int axis, const PatchFormat& format, Patches& patches) {
  const TapPacker packer(builder, axis, format);
  return packer.pack(packer.entry_bytes(), patches);
}

PatchFormat float_patches(const Job& job, const Buffer& src, int axis, std::int64_t vectors) {
  const std::int64_t lanes = job.vectors.bytes / bytes_of(DataType::float32);
  return {.pixel = pixel_of(job, src, axis),
          .lanes = lanes,
          .window = vectors * lanes,
          .span = job.axes[axis].span(),
          .masks = job.vectors.masks};
}

bool can_patch(const Job& job, const Buffer& src, int index, const PatchFormat& format) {
  const Axis& axis = job.axes[index];
  const bool can_load = format.masks || src.place == Place::scratch ||
                        axis.in_length * format.pixel >= format.window + format.beyond;
  return can_load && (format.span - 1) * format.pixel < format.window &&
         fits_row_table(axis, format.pixel) && is_row_of_pixels(job, src, index);
}

double patch_yield(const Axis& axis, const PatchFormat& format) {
  const auto pixel = static_cast<double>(format.pixel);
  const double spare =
      static_cast<double>(format.window) / pixel - static_cast<double>(format.span);
  return std::clamp(std::floor(spare / std::max(axis.step(), 1e-6) + 1) * pixel, 1.0,
                    static_cast<double>(format.lanes));
}

double permuting_cost(const Job& job, const Pass& pass, const PatchFormat& format, double cycles) {
  const int axis = job.next(pass.src)->axis;
  const auto pixel = static_cast<double>(format.pixel);
  const auto window = static_cast<double>(format.window);
  // A window spans some steps between outputs, and its last pixel feeds some outputs of its own.
  const double step = std::max(job.axes[axis].step(), 1e-6);
  const double pixels = std::max(window / pixel - 1, 0.0) / step + 0.7 / std::min(step, 1.0);
  const double yield =
      std::min(std::max(pixels, 1.0) * std::min(pixel, window), static_cast<double>(format.lanes));
  return cost_of(job, pass,
                 {.row = row_along(job, pass, axis),
                  .lanes = yield * static_cast<double>(pixel_of(job, pass.src, axis)) / pixel,
                  .per_vector = cycles,
                  .per_row = 2 + job.tuning.part / 2,
                  .parts = 1});
}

int rows_axis(const Job& job, const Buffer& src) {
  const auto place = std::find(src.order.begin(), src.order.end(), job.next(src)->axis);
  return place == src.order.begin() ? kNoAxis : place[-1];
}

Needs needs_rows(const Job& job, const Pass& pass, std::int64_t least, std::int64_t together) {
  Needs needs = whole_pixels(job, pass.src, job.next(pass.src)->axis);
  const int rows = rows_axis(job, pass.src);
  if (rows != kNoAxis) needs.in(job.axes, pass.dst, rows, least, together);
  return needs;
}

}  // namespace respool
