// A Plan is an operator bound to layouts and a target. It is immutable, holds no data pointers
// and serves any number of concurrent runs. It splits into tasks, which any thread may run in any
// order, each with a block of scratch. A failed call leaves the output untouched.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>

#include "respool/export.h"
#include "respool/operators.hpp"
#include "respool/status.hpp"
#include "respool/target.hpp"
#include "respool/tensor.hpp"

namespace respool {

struct Layouts {
  Layout input{};
  Layout output{};
  // int64. For the max operators it is optional and shaped like the output. MaxUnpool needs it,
  // shaped like the input. RoiAlign needs it for its batch indices, with one for each box.
  std::optional<Layout> indices{};
  // RoiAlign's rois or GridSample's grid, of any float type.
  std::optional<Layout> coordinates{};
  // ResizeYuv's chroma planes. Its `input` is the Y plane.
  std::optional<Layout> u{};
  std::optional<Layout> v{};
};

// The address of element (0, ..., 0) of each tensor. That of an empty tensor may be null.
struct Buffers {
  const void* input = nullptr;
  void* output = nullptr;
  std::int64_t* indices = nullptr;               // Written by the max operators.
  const std::int64_t* unpool_indices = nullptr;  // Read by MaxUnpool.
  const void* coordinates = nullptr;             // Read by RoiAlign and GridSample.
  const std::int64_t* batch_indices = nullptr;   // Read by RoiAlign.
  const void* u = nullptr;                       // Read by ResizeYuv, like `v`.
  const void* v = nullptr;
};

struct Execution {
  // The most threads that run() uses; 0 means those of the caller's oneTBB arena, up to the
  // environment's RESPOOL_THREADS or else OMP_NUM_THREADS. It does not change the tasks. Small
  // jobs, and builds without oneTBB, stay on the calling thread.
  int threads = 0;
  Target target = Target::automatic;
};

class Plan {
 public:
  RESPOOL_API static Result<Plan> create(const Operator& op, const Layouts& layouts,
                                         const Execution& execution = {}) noexcept;

  // An empty plan, which refuses to run.
  Plan() noexcept = default;
  Plan(Plan&& other) noexcept : impl_(std::exchange(other.impl_, nullptr)) {}
  Plan& operator=(Plan&& other) noexcept {
    std::swap(impl_, other.impl_);
    return *this;
  }
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  RESPOOL_API ~Plan();

  // Runs on respool's threads, and allocates the scratch.
  RESPOOL_API Status run(const Buffers& buffers) const noexcept;

  // These run on the calling thread and allocate nothing. `scratch` holds scratch_size() bytes or
  // more, with any alignment and contents, and is not shared with a concurrent call.
  RESPOOL_API Status run_inline(const Buffers& buffers,
                                std::span<std::byte> scratch) const noexcept;
  RESPOOL_API Status run_task(std::size_t task, const Buffers& buffers,
                              std::span<std::byte> scratch) const noexcept;

  // Zero for an empty output.
  [[nodiscard]] RESPOOL_API std::size_t task_count() const noexcept;
  // Bytes per worker.
  [[nodiscard]] RESPOOL_API std::size_t scratch_size() const noexcept;

  [[nodiscard]] RESPOOL_API Target target() const noexcept;
  // Whether every pass over the data uses the target's vector kernels.
  [[nodiscard]] RESPOOL_API bool vectorized() const noexcept;
  // One line for people: the target, why it was chosen, and the passes. Its wording may change.
  [[nodiscard]] RESPOOL_API const char* description() const noexcept;

 private:
  struct Impl;
  const Impl* impl_ = nullptr;
};

// One-shot calls: plan, then run.
RESPOOL_API Status run(const Operator& op, const ConstView& input, const View& output,
                       const Execution& execution = {}) noexcept;
RESPOOL_API Status run_with_indices(const Operator& op, const ConstView& input, const View& output,
                                    const View& indices, const Execution& execution = {}) noexcept;
RESPOOL_API Status run_unpool(const MaxUnpool& op, const ConstView& input, const ConstView& indices,
                              const View& output, const Execution& execution = {}) noexcept;
RESPOOL_API Status run_roi_align(const RoiAlign& op, const ConstView& input, const ConstView& rois,
                                 const ConstView& batch_indices, const View& output,
                                 const Execution& execution = {}) noexcept;
RESPOOL_API Status run_grid_sample(const GridSample& op, const ConstView& input,
                                   const ConstView& grid, const View& output,
                                   const Execution& execution = {}) noexcept;
RESPOOL_API Status run_resize_yuv(const ResizeYuv& op, const ConstView& y, const ConstView& u,
                                  const ConstView& v, const View& output,
                                  const Execution& execution = {}) noexcept;

// "major.minor.patch" of the library that is loaded.
[[nodiscard]] RESPOOL_API const char* version() noexcept;

}  // namespace respool
