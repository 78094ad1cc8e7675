#include "dispatch/unpool/family.hpp"

#include "dispatch/unpool/cells.hpp"
#include "kernels/unpool/scatter.hpp"
#include "tables/checks.hpp"
#include "tables/types.hpp"

namespace respool::unpool {
namespace {

Status run_whole(const Runner* fill, const Buffers& buffers) {
  return fill != nullptr ? fill->run(0, fill->task_count, buffers, nullptr) : Status{};
}

class Unpooler : public Runner {
 public:
  Unpooler(const scalar::Unpool& unpool, const Runner* zero_fill, const std::optional<Cells>& cells,
           const Runner* margins)
      : unpool_(unpool), zero_fill_(zero_fill), cells_(cells), margins_(margins) {
    vectorized = cells.has_value();
    task_count = has_input() || zero_fill != nullptr ? 1 : 0;
  }

  Status run(std::int64_t /*first*/, std::int64_t /*end*/, const Buffers& buffers,
             std::byte* /*scratch*/) const override {
    if (cells_ && cells_->hold(buffers)) {
      cells_->write(buffers);
      return run_whole(margins_, buffers);
    }
    const bool by_pixel = has_input() && scalar::goes_by_pixel(unpool_, buffers);
    if (has_input() && !by_pixel) RESPOOL_TRY(check_indices(buffers));
    RESPOOL_TRY(run_whole(zero_fill_, buffers));
    if (has_input()) scalar::scatter(unpool_, buffers, by_pixel);
    return {};
  }

  void describe(Writer& out) const override {
    out << (cells_ ? "spread, or a scatter if an index leaves its window" : "fill, scalar scatter");
  }

 private:
  [[nodiscard]] bool has_input() const { return !is_empty(unpool_.layouts.input.shape); }

  Status check_indices(const Buffers& buffers) const {
    std::uint64_t size = 1;
    for (const std::int64_t extent : unpool_.indexed_shape) size *= extent;
    const std::uint64_t largest = scalar::largest_index(unpool_, buffers);
    if (largest < size) return {};
    return invalid("indices has %s, but each index must be at least 0 and below %s",
                   Text(static_cast<std::int64_t>(largest)).c_str(),
                   Text(static_cast<std::int64_t>(size)).c_str());
  }

  scalar::Unpool unpool_;
  const Runner* zero_fill_;
  std::optional<Cells> cells_;
  const Runner* margins_;  // Zeroes what no cell covers.
};

// Zero unless the output is one run of memory from its first element.
std::int64_t dense_bytes(const Layout& output) {
  std::int64_t count = 1;
  std::int64_t reach = 1;
  for (std::size_t i = 0; i < output.shape.size(); ++i) {
    if (output.strides[i] < 0) return 0;
    count *= output.shape[i];
    reach += output.strides[i] * (output.shape[i] - 1);
  }
  return reach == count ? count * bytes_of(output.type) : 0;
}

}  // namespace

Status plan_unpool(const Compiler& compiler, const Problem& problem, const Layouts& layouts,
                   const Runner*& runner) {
  const Runner* zero_fill = nullptr;
  std::int64_t unzeroed_bytes = 0;
  if (!is_empty(layouts.output.shape)) {
    if (!is_empty(layouts.input.shape)) unzeroed_bytes = dense_bytes(layouts.output);
    if (unzeroed_bytes == 0) RESPOOL_TRY(compiler.make_zero_fill(layouts.output, {}, zero_fill));
  }
  std::optional<Cells> cells;
  if (!is_empty(layouts.input.shape)) cells = Cells::of(compiler, problem, layouts);
  const Runner* margins = nullptr;
  if (cells) RESPOOL_TRY(compiler.make_zero_fill(layouts.output, cells->covered(), margins));
  runner = compiler.arena.copy(
      Unpooler({layouts, unzeroed_bytes, problem.indexed_shape}, zero_fill, cells, margins));
  return runner != nullptr ? Status{} : out_of_memory("a plan");
}

}  // namespace respool::unpool
