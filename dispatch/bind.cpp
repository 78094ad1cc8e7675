#include "dispatch/bind.hpp"

#include <limits>

#include "dispatch/factors.hpp"
#include "dispatch/loops.hpp"
#include "dispatch/packing.hpp"
#include "kernels/scalar/elements.hpp"
#include "kernels/scalar/scalar.hpp"
#include "tables/errors.hpp"

namespace respool {
namespace {

constexpr double kMostScratch = 0x1p40;
constexpr double kLargestCached = 10 << 20;

// A stage with its place in memory.
struct Buffer {
  Stage stage{};
  Operand operand{};
  std::ptrdiff_t size = 0;  // Of the values; any positions follow.
  std::ptrdiff_t padded_pitch = 0;
  std::int64_t padded_rows = 0;

  [[nodiscard]] Buffer positions() const {
    Buffer twin = *this;
    twin.operand.offset += size;
    return twin;
  }
};

class Binder {
 public:
  Binder(const Job& job, Arena& arena, Program& program, Pass* passes)
      : job_(job), axes_(job.axes), arena_(arena), program_(program), passes_(passes) {}

  Status run(const Route& route) {
    program_.runs_offset.fill(-1);
    Buffer src;
    RESPOOL_TRY(place(route.stages[0], {}, src));
    if (route.looks_for_nan) {
      RESPOOL_TRY(add({Shape::find_nan}, src, {}));
      if (!passes_[0].vectorized) pass_count_ = 0;
    }
    for (int i = 0; i < route.leg_count; ++i) {
      const Leg& leg = route.legs[i];
      Buffer dst;
      RESPOOL_TRY(place(route.stages[i + 1], route.legs[i + 1], dst));
      RESPOOL_TRY(add(leg, src, dst));
      if (src.stage.positions && leg.shape == Shape::transpose) {
        RESPOOL_TRY(add(leg, src.positions(), dst.positions()));
      }
      if (src.stage.positions && dst.stage.place == Place::output) {
        Stage indices = dst.stage;
        indices.place = Place::indices;
        indices.type = DataType::int64;
        RESPOOL_TRY(place(indices, {}, dst));
        RESPOOL_TRY(add({.shape = Shape::indices, .precise = leg.precise}, src.positions(), dst));
      }
      src = dst;
    }
    program_.passes = {passes_, pass_count_};
    return {};
  }

 private:
  std::ptrdiff_t reserve(std::int64_t size) {
    const std::ptrdiff_t offset = program_.scratch_size;
    program_.scratch_size += round_up(size, kAlignment);
    return offset;
  }

  // `reader` is the leg that starts from the stage.
  Status place(const Stage& stage, const Leg& reader, Buffer& buffer) {
    buffer = {stage, {stage.place}};
    std::ptrdiff_t size = bytes_of(stage.type);
    for (int i = axes_.rank - 1; i >= 0; --i) {
      const int axis = stage.order[i];
      if (stage.place != Place::scratch) {
        buffer.operand.strides[axis] = tensor_stride(axes_[axis], stage.place);
        continue;
      }
      const AxisTiling& tile = program_.tiling[axis];
      std::int64_t length = stage.folded[axis] ? tile.outputs : tile.inputs;
      if (axis == stage.padded_axis) length = padded_length(*axes_[axis].windows, tile.outputs);
      if (static_cast<double>(size) * static_cast<double>(length) > kMostScratch) {
        return unsupported("input shape and window need more scratch than the limit of 2^40 bytes");
      }
      // Rows that are interpolated are each loaded several times, so they start on a vector.
      if (axis == reader.axis && reader.shape != Shape::along && reader.op == Op::weigh &&
          job_.has_vectors() && size > job_.kernels.vector_bytes) {
        size = round_up(size, job_.kernels.vector_bytes);
      }
      buffer.operand.strides[axis] = size;
      size *= length;
      if (axis == stage.padded_axis) {
        buffer.padded_pitch = size = round_up(size, job_.kernels.vector_bytes);
      }
    }
    if (stage.place != Place::scratch) return {};
    if (buffer.padded_pitch > 0) buffer.padded_rows = size / buffer.padded_pitch;
    buffer.size = round_up(size + kScratchSlack, kAlignment);
    buffer.operand.offset = reserve(buffer.size * (stage.positions ? 2 : 1));
    return {};
  }

  Status add(const Leg& leg, const Buffer& src, const Buffer& dst) {
    Pass& pass = *new (passes_ + pass_count_++)
                     Pass{.setup = leg_setup(job_, leg, src.stage, dst.stage.type),
                          .axis = leg.axis,
                          .outer_axes = leg.outer_axes,
                          .folded = dst.stage.folded,
                          .src = src.operand,
                          .dst = dst.operand,
                          .padded_axis = dst.stage.padded_axis,
                          .padded_rows = dst.padded_rows,
                          .padded_pitch = dst.padded_pitch};
    // A pass that only moves or maps elements follows the order that it writes.
    const Order& order =
        leg.shape == Shape::copy || leg.shape == Shape::map || leg.shape == Shape::indices
            ? dst.stage.order
            : src.stage.order;
    pass.setup.streams_dst = dst.stage.place == Place::output;
    pass.setup.distant_dst =
        pass.setup.streams_dst && stage_bytes(axes_, dst.stage) > kLargestCached;
    RESPOOL_TRY(prepare(pass, src, dst));
    choose_kernel(pass, arrange_loops(program_, order, job_.has_vectors(), pass));
    return {};
  }

  // Gives the pass the tables that its shape or op reads.
  Status prepare(Pass& pass, const Buffer& src, const Buffer& dst) {
    Setup& setup = pass.setup;
    if (setup.op == Op::affine) return prepare_affine(pass, dst.stage);
    if (setup.op == Op::divide || setup.op == Op::requantize) {
      return prepare_average(pass, dst.stage);
    }
    if (setup.shape == Shape::along || setup.shape == Shape::shuffle) {
      return pack_steps(axes_[pass.axis], program_.tiling[pass.axis], arena_, setup);
    }
    if (setup.shape == Shape::stepped) {
      const bool sums = setup.op != Op::max;
      scalar::store(setup.src_type, program_.identity.data(),
                    sums ? 0 : -std::numeric_limits<double>::infinity());
      program_.fill = job_.kernels.find({});
      return setup.mean ? pack_scales(arena_, setup) : Status{};
    }
    if (dst.stage.positions && pass.axis != kNoAxis) {
      setup.src_positions = src.stage.positions ? src.size : 0;
      setup.dst_positions = dst.size;
    }
    if (setup.windows != nullptr) reserve_runs(pass.axis);
    return {};
  }

  // Cutting a tile at every border would leave slivers of the axis that the columns run along.
  Status prepare_average(Pass& pass, const Stage& dst) {
    constexpr std::int64_t kWidestTabledPixel = 64;
    constexpr std::int64_t kLongestTable = 1 << 20;
    bool innermost = job_.has_vectors() && !pass.setup.precise;
    for (int i = axes_.rank - 1; i >= 0; --i) {
      const int axis = dst.order[i];
      const Windows* windows = axes_[axis].windows;
      if (windows != nullptr && !windows->all_full()) {
        const std::int64_t pixel = pass.setup.pixel;
        if (innermost && pixel * windows->out_length <= kLongestTable &&
            program_.tiling[axis].outputs > 1 && is_dense(pass, axis)) {
          pass.tabled_axis = axis;
          RESPOOL_TRY(pack_divisors(*windows, arena_, pass.setup));
        } else {
          pass.split.set(axis);
          reserve_runs(axis);
        }
        innermost = false;
      } else if (innermost) {
        innermost = program_.tiling[axis].tiles == 1 &&
                    axes_[axis].out_length * pass.setup.pixel <= kWidestTabledPixel &&
                    (axes_[axis].out_length == 1 || is_dense(pass, axis));
        pass.setup.pixel *= axes_[axis].out_length;
      }
    }
    return {};
  }

  // Whether a step of the axis is `setup.pixel` elements on both sides.
  static bool is_dense(const Pass& pass, int axis) {
    return pass.src.strides[axis] == pass.setup.pixel * bytes_of(pass.setup.src_type) &&
           pass.dst.strides[axis] == pass.setup.pixel * bytes_of(pass.setup.dst_type);
  }

  Status prepare_affine(Pass& pass, const Stage& dst) {
    for (int axis = 0; axis < axes_.rank; ++axis) {
      if (!axes_[axis].is_channel || pass.setup.shape == Shape::unzip) continue;
      pass.setup.factors.interleaved =
          axis == innermost(axes_, dst) && program_.tiling[axis].outputs > 1;
      pass.split[axis] = !pass.setup.factors.interleaved;
    }
    return pack_factors(job_.problem, job_.in_type, arena_, pass.setup.factors);
  }

  void reserve_runs(int axis) {
    if (program_.runs_offset[axis] >= 0) return;
    program_.runs_offset[axis] =
        reserve(program_.tiling[axis].outputs * static_cast<std::int64_t>(sizeof(Run)));
  }

  void choose_kernel(Pass& pass, bool contiguous) const {
    Setup& setup = pass.setup;
    // Folding single elements across, a vector kernel would be all overhead.
    const bool single = setup.shape == Shape::across && pass.columns.axis == kNoAxis;
    if (job_.has_vectors() && contiguous && !single) pass.kernel = job_.kernels.find(setup);
    pass.vectorized = pass.kernel != nullptr;
    if (pass.vectorized && setup.op == Op::max) {
      Setup numbers = setup;
      numbers.op = Op::max_of_numbers;
      pass.kernel_without_nan = job_.kernels.find(numbers);
    }
    if (!pass.vectorized) {
      if (setup.shape == Shape::sliding) setup.shape = Shape::across;
      pass.kernel = scalar::kernel_set().find(setup);
    }
    if (pass.vectorized && setup.shape == Shape::across && setup.windows != nullptr) {
      hand_planes_to_kernel(pass);
    }
    if (pass.kernel_without_nan == nullptr) pass.kernel_without_nan = pass.kernel;
  }

  const Job& job_;
  const Axes& axes_;
  Arena& arena_;
  Program& program_;
  Pass* passes_;
  std::size_t pass_count_ = 0;
};

}  // namespace

Status bind(const Job& job, const Route& route, Arena& arena, Program& program) {
  // Positions double a transposition and add the indices; a search for NaN adds one.
  Pass* passes = arena.allocate<Pass>(route.leg_count * (job.problem.with_indices ? 2 : 1) + 1);
  if (passes == nullptr) return out_of_memory("a plan");
  return Binder(job, arena, program, passes).run(route);
}

}  // namespace respool
