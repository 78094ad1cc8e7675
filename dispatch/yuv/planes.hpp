// The first half of a frame's work: Y, U and V resized, one tile at a time, into scratch.
#pragma once

#include "dispatch/compile.hpp"
#include "tables/frames.hpp"

namespace respool::yuv {

// A box of the resized planes.
struct Area {
  std::int64_t top = 0;
  std::int64_t left = 0;
  std::int64_t height = 0;
  std::int64_t width = 0;
};

// One tile of the three planes, in float32.
struct ResizedTile {
  Area area;
  const float* y;
  const float* u;
  const float* v;
  std::int64_t chroma_step;  // 2 if U and V are interleaved.
};

class Planes {
 public:
  // Some output lies inside the crop.
  Status plan(const Compiler& compiler, const Frame& frame, const Layouts& layouts);

  ResizedTile resize(std::int64_t tile, const Buffers& buffers, std::byte* scratch) const;
  void describe(Writer& out) const;

  [[nodiscard]] std::int64_t tile_count() const {
    return tiles_across_ * ceil_div(whole_.height, tile_[0]);
  }
  [[nodiscard]] std::int64_t tile_width() const { return tile_[1]; }
  [[nodiscard]] std::int64_t row_bytes() const { return row_length_ * std::int64_t{sizeof(float)}; }
  [[nodiscard]] std::int64_t scratch_size() const { return 3 * plane_bytes() + programs_scratch_; }
  [[nodiscard]] double work() const {
    return programs_[kY]->work + programs_[kU]->work + programs_[kV]->work;
  }
  [[nodiscard]] bool vectorized() const;

 private:
  // Whether U and V are interleaved, as in NV12, shows only in their addresses. If their strides
  // allow it, a fourth program is ready to take both at once.
  enum { kY, kU, kV, kUv };

  [[nodiscard]] std::int64_t plane_bytes() const { return tile_[0] * row_bytes(); }
  void run_program(int which, const Area& area, const void* plane, std::byte* rows,
                   std::byte* scratch) const;

  std::array<const Program*, Compiler::kMostInStep> programs_{};
  Area whole_{};
  TileShape tile_{};
  std::int64_t tiles_across_ = 1;
  std::int64_t row_length_ = 0;  // Of Y in scratch.
  std::int64_t sample_bytes_ = 1;
  std::int64_t programs_scratch_ = 0;
};

}  // namespace respool::yuv
