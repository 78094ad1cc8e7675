// What the Runners of RoiAlign and GridSample share.
#pragma once

#include <algorithm>

#include "dispatch/program/find_kernel.hpp"
#include "dispatch/sample/family.hpp"
#include "kernels/common/moves.hpp"
#include "tables/types.hpp"

namespace respool::sample {

using move::Transpose;

// The axis, in both operators' input and output.
inline constexpr std::size_t kChannels = 1;

inline bool is_contiguous(const Layout& layout, std::size_t axis) {
  return layout.strides[axis] == 1 || layout.shape[axis] == 1;
}

// Its work is a numbered list of items, such as boxes, and each task takes a range of those.
class Sampler : public Runner {
 public:
  Status run(std::int64_t first, std::int64_t end, const Buffers& buffers,
             std::byte* scratch) const final {
    const std::int64_t stop = share(items_, end, task_count);
    for (std::int64_t item = share(items_, first, task_count); item < stop; ++item) {
      run_item(item, buffers, scratch);
    }
    return {};
  }

 protected:
  explicit Sampler(const Compiler& compiler) : has_vectors_(compiler.machine.vectors.bytes > 0) {
    vectorized = has_vectors_;
  }

  virtual void run_item(std::int64_t item, const Buffers& buffers, std::byte* scratch) const = 0;

  [[nodiscard]] bool has_vectors() const { return has_vectors_; }

  // The target's kernel if it is `legal`, else the scalar one.
  template <class Params>
  Kernel<Params> choose(const Compiler& compiler, const Params& params, bool legal = true) {
    if (has_vectors_ && legal) return find_kernel(compiler.target, params);
    vectorized = false;
    if constexpr (std::is_same_v<Params, Transpose>) {
      return [](const Block& block, const Transpose& transpose) {
        const move::Copy copy{transpose.element_bytes};
        find_kernel(Target::scalar, copy)(block, copy);
      };
    } else {
      return find_kernel(Target::scalar, params);
    }
  }

  // Returns where these bytes lie in scratch.
  std::int64_t reserve(std::int64_t bytes) {
    return std::exchange(scratch_size, scratch_size + round_up(bytes, kAlignment));
  }

  void share_out(std::int64_t items, double bytes_moved) {
    // Each task of a RoiAlign checks all the batch indices, so tasks stay few.
    constexpr double kMostSamplerTasks = 128;
    constexpr double kLeastWork = 256 * 1024;
    items_ = items;
    work = bytes_moved;
    task_count = std::min(
        items, static_cast<std::int64_t>(std::clamp(work / kLeastWork, 1.0, kMostSamplerTasks)));
  }

 private:
  bool has_vectors_;
  std::int64_t items_ = 0;
};

}  // namespace respool::sample
