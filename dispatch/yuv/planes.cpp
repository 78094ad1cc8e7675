#include "dispatch/yuv/planes.hpp"

#include <limits>

#include "dispatch/program/tile.hpp"

namespace respool::yuv {
namespace {

// The programs' output is in truth a small part of scratch, which all three must share.
Machine writing_to_scratch(Machine machine) {
  constexpr double kNever = std::numeric_limits<double>::infinity();
  machine.tuning.unfetched_output_bytes = kNever;
  machine.tuning.unfetched_copy_bytes = kNever;
  machine.tuning.uncached_bytes = kNever;
  machine.tuning.tensor_bytes = machine.tuning.scratch_bytes;
  // The three planes and the real output share the cache.
  machine.tuning.cached_bytes /= 4;
  return machine;
}

// U and V as the two channels of one picture.
Part as_pairs(Part chroma) {
  chroma.problem.axes[2] = {.in_length = 2, .out_length = 2};
  for (std::int64_t& stride : chroma.layouts.output.strides) stride *= 2;
  for (Layout* layout : {&chroma.layouts.input, &chroma.layouts.output}) {
    layout->shape.push_back(2);
    layout->strides.push_back(1);
  }
  return chroma;
}

}  // namespace

Status Planes::plan(const Compiler& compiler, const Frame& frame, const Layouts& layouts) {
  whole_ = {.height = frame.output.axes[1].out_length, .width = frame.output.axes[2].out_length};
  constexpr std::int64_t kWidestVector = kAlignment / sizeof(float);
  row_length_ = round_up(whole_.width + kWidestVector, kWidestVector);
  sample_bytes_ = bytes_of(layouts.input.type);
  const Layout values{DataType::float32, {whole_.height, whole_.width}, {row_length_, 1}};
  const Part u{frame.planes[1], {*layouts.u, values}};
  const std::array<Part, Compiler::kMostInStep> parts{
      Part{frame.planes[0], {layouts.input, values}}, u,
      Part{frame.planes[2], {*layouts.v, values}}, as_pairs(u)};
  const bool may_interleave = layouts.u->shape == layouts.v->shape &&
                              layouts.u->strides == layouts.v->strides &&
                              layouts.u->strides[1] == 2;
  const Machine machine = writing_to_scratch(compiler.machine);
  // Each tile starts several programs, so one of fewer rows would be mostly overhead.
  constexpr std::int64_t kFewestRows = 8;
  tile_ = {std::min(kFewestRows, whole_.height), 1, 2};
  RESPOOL_TRY((Compiler{machine, compiler.target, compiler.arena}.make_in_step(
      std::span(parts).first(may_interleave ? kUv + 1 : kUv), programs_, tile_)));
  tiles_across_ = ceil_div(whole_.width, tile_[1]);
  for (const Program* program : programs_) {
    if (program != nullptr) programs_scratch_ = std::max(programs_scratch_, program->scratch_size);
  }
  return {};
}

// Leaves the area at the start of `rows`.
void Planes::run_program(int which, const Area& area, const void* plane, std::byte* rows,
                         std::byte* scratch) const {
  const Program& program = *programs_[which];
  const std::array<std::int64_t, 3> corner{area.top, area.left, 0};
  std::int64_t number = 0;
  for (int axis = 0; axis < program.axes.rank; ++axis) {
    const AxisTiling& tiling = program.tiling[axis];
    number = number * tiling.tiles + corner[program.axes[axis].logical] / tiling.outputs;
  }
  Tile tile(program, {.input = plane}, scratch, number, rows);
  for (const Call* call = program.calls; call != nullptr; call = call->next) call->run(tile);
}

ResizedTile Planes::resize(std::int64_t tile, const Buffers& buffers, std::byte* scratch) const {
  Area area{tile / tiles_across_ * tile_[0], tile % tiles_across_ * tile_[1]};
  area.height = std::min(tile_[0], whole_.height - area.top);
  area.width = std::min(tile_[1], whole_.width - area.left);
  const auto rows = [&](int plane) { return scratch + plane * plane_bytes(); };
  const auto values = [&](int plane) { return reinterpret_cast<const float*>(rows(plane)); };
  std::byte* rest = scratch + 3 * plane_bytes();
  run_program(kY, area, buffers.input, rows(kY), rest);

  const auto precedes = [&](const void* a, const void* b) {
    return static_cast<const std::byte*>(a) + sample_bytes_ == b;
  };
  const bool u_leads = precedes(buffers.u, buffers.v);
  if (programs_[kUv] != nullptr && (u_leads || precedes(buffers.v, buffers.u))) {
    run_program(kUv, area, u_leads ? buffers.u : buffers.v, rows(kU), rest);
    return {area, values(kY), values(kU) + (u_leads ? 0 : 1), values(kU) + (u_leads ? 1 : 0), 2};
  }
  run_program(kU, area, buffers.u, rows(kU), rest);
  run_program(kV, area, buffers.v, rows(kV), rest);
  return {area, values(kY), values(kU), values(kV), 1};
}

bool Planes::vectorized() const {
  bool all = true;
  for (const Program* program : programs_) all &= program == nullptr || program->is_vectorized();
  return all;
}

void Planes::describe(Writer& out) const {
  constexpr std::array kNames{"y: ", "u: ", "v: ", "or uv: "};
  for (std::size_t i = 0; i < programs_.size() && programs_[i] != nullptr; ++i) {
    out << kNames[i];
    programs_[i]->describe_calls(out);
    out << "; ";
  }
  out << tile_count() << " tiles of " << tile_[0] << "x" << tile_[1];
}

}  // namespace respool::yuv
