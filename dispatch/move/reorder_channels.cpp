// The way into or out of scratch for pixels that run backwards or have gaps, such as BGR seen as
// RGB.
#include "kernels/move/reorder_channels.hpp"

#include <cstdlib>

#include "dispatch/common/rules.hpp"
#include "dispatch/move/family.hpp"

namespace respool::move {
namespace {
namespace reorder_channels {

// The inner axes of the caller's tensor. In scratch they are dense and run forwards.
struct Pixels {
  int axis = kNoAxis;
  int channel_axis = kNoAxis;
  std::int64_t channels = 1;
  std::int64_t size = 1;  // Of an element.
  std::int64_t channel_stride = 0;
  std::int64_t stride = 0;

  [[nodiscard]] std::int64_t span() const {
    return (channels - 1) * std::abs(channel_stride) + size;
  }
  [[nodiscard]] bool has_gaps() const { return std::abs(stride) != channels * size; }
  [[nodiscard]] bool takes_slots(const Vectors& vectors) const {
    return has_gaps() && !vectors.masks;
  }
  [[nodiscard]] bool fits_slot() const {
    return span() == channels * size && span() <= kWidestSlot;
  }
  [[nodiscard]] std::int64_t in_window(const Vectors& vectors) const {
    if (takes_slots(vectors)) return vectors.byte_window / slot_for(span());
    return (vectors.byte_window - span()) / std::abs(stride) + 1;
  }
};

// `axis` is kNoAxis if no shuffle can move them.
Pixels pixels_of(const Job& job, const Buffer& tensor) {
  const auto stride = [&](int i) { return tensor_stride(job.axes[tensor.order[i]], tensor.place); };
  const std::int64_t size = bytes_of(tensor.type);
  const auto can_move = [&](const Pixels& pixels) {
    const std::int64_t reach = std::abs(pixels.stride);
    return std::abs(pixels.channel_stride) >= size && pixels.span() <= reach &&
           reach <= job.vectors.byte_window &&
           (!pixels.has_gaps() ||
            ((job.vectors.masks || pixels.fits_slot()) && tensor.place == Place::input));
  };
  const int last = job.axes.last();
  const Axis& channels = job.axes[tensor.order[last]];
  if (last > 0 && !channels.folded() && channels.out_length <= job.vectors.byte_window) {
    const Pixels pixels{tensor.order[last - 1], tensor.order[last], channels.out_length, size,
                        stride(last),           stride(last - 1)};
    if (can_move(pixels)) return pixels;
  }
  const Pixels elements{tensor.order[last], kNoAxis, 1, size, size, stride(last)};
  return can_move(elements) ? elements : Pixels{};
}

Pixels pixels_of(const Job& job, const Pass& pass) {
  return pixels_of(job, pass.src.place == Place::input ? pass.src : pass.dst);
}

bool is_odd(const Pixels& pixels) {
  return pixels.axis != kNoAxis &&
         (pixels.has_gaps() || pixels.stride < 0 || pixels.channel_stride < 0);
}

void offer(const Job& job, const Buffer& src, Offers& offers) {
  if (!job.has_vectors()) return;
  if (src.place == Place::input) {
    if (is_odd(pixels_of(job, src))) offers.add(src.in_scratch(src.type));
  } else if (job.complete(src) && src.type == job.output.type &&
             lie_alike(job.axes, src, job.output) && has_reversed_output(job) &&
             is_odd(pixels_of(job, job.output))) {
    offers.add(job.output);
  }
}

double cost(const Job& job, const Pass& pass) {
  const Pixels pixels = pixels_of(job, pass);
  const auto moved = static_cast<double>(pixels.in_window(job.vectors));
  const double inserts = pixels.takes_slots(job.vectors) ? moved : 0;
  return holding_factor(job, pass.dst) *
         cost_of(
             job, pass,
             {.row = static_cast<double>(extent(job.axes, pass.dst, pixels.axis) * pixels.channels),
              .lanes = moved * static_cast<double>(pixels.channels),
              .per_vector = inserts + job.tuning.permute + job.tuning.store,
              .per_row = 6 + 4 * job.tuning.part,
              .parts = 0});
}

Needs needs(const Job& job, const Pass& pass) {
  return whole_pixels(job, pass.src, pixels_of(job, pass).axis);
}

Status prepare(Builder& builder) {
  const Pixels pixels = pixels_of(builder.job, builder.pass);
  Nest nest(builder, {.order = builder.pass.src.order,
                      .apart = AxisSet().set(pixels.axis),
                      .pixel_axis = pixels.axis});
  const TileLoop columns = nest.take(pixels.axis);
  const bool reads = builder.pass.src.place == Place::input;
  const std::int64_t src_channel = reads ? pixels.channel_stride : pixels.size;
  const std::int64_t dst_channel = reads ? pixels.size : pixels.channel_stride;
  const auto lowest = [&](std::int64_t stride) {
    return std::min<std::int64_t>((pixels.channels - 1) * stride, 0);
  };
  ReorderChannels params{lowest(src_channel), lowest(dst_channel), pixels.span(),
                         pixels.in_window(builder.job.vectors)};
  const bool turns = pixels.stride < 0;
  for (std::int64_t p = 0; p < params.pixels; ++p) {
    const std::int64_t from = pixels.takes_slots(builder.job.vectors)
                                  ? p * slot_for(pixels.span())
                                  : (turns ? params.pixels - 1 - p : p) * std::abs(pixels.stride);
    for (std::int64_t c = 0; c < pixels.channels; ++c) {
      for (std::int64_t b = 0; b < pixels.size; ++b) {
        const std::int64_t place = from + c * src_channel - params.src_low + b;
        params.places[p * pixels.channels * pixels.size + c * dst_channel - params.dst_low + b] =
            static_cast<std::uint8_t>(place);
        if (pixels.has_gaps()) params.wanted |= std::uint64_t{1} << place;
      }
    }
  }
  return builder.add(nest.finish(columns, nest.take_innermost()), params);
}

}  // namespace reorder_channels
}  // namespace

const PassKind kReorderChannels{
    .name = "move/reorder_channels",
    .offer = reorder_channels::offer,
    .cost = reorder_channels::cost,
    .needs = reorder_channels::needs,
    .prepare = reorder_channels::prepare,
};

}  // namespace respool::move
