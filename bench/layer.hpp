// A Layer is a workload with tensors to run on: seeded input, and room for the results.
#pragma once

#include <hwy/aligned_allocator.h>

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "floor/floor.hpp"
#include "respool/respool.hpp"
#include "workloads/workload.hpp"

namespace respool::bench {

using Call = std::function<void()>;

// Throws std::runtime_error with the message of a failure.
void require(const Status& status);

std::size_t element_count(const Layout& layout);

// The memory of a layout, aligned to a cache line as frameworks align theirs. Only an input may
// have gaps.
class Tensor {
 public:
  explicit Tensor(const Layout& layout);

  [[nodiscard]] std::span<std::byte> bytes() const { return {data_.get(), size_}; }
  [[nodiscard]] View view() const { return {data_.get(), layout_}; }
  template <class T>
  [[nodiscard]] T* as() const {
    return reinterpret_cast<T*>(data_.get());
  }
  // The greatest difference between elements, or infinity if one is NaN.
  [[nodiscard]] double distance(const Tensor& other) const;

 private:
  Layout layout_;
  std::size_t size_;
  hwy::AlignedFreeUniquePtr<std::byte[]> data_;
};

// The calls that it returns refer to the layer. Each has run once, and has been checked against
// the scalar target: a difference throws std::runtime_error.
class Layer {
 public:
  explicit Layer(const Workload& workload);

  [[nodiscard]] Plan plan(const Execution& execution) const;
  // Runs a plan made beforehand. One thread means run_inline() with scratch made beforehand too.
  [[nodiscard]] Call planned(const Execution& execution) const;
  [[nodiscard]] Call one_shot(const Execution& execution) const;
  // A call for each task of a plan made beforehand. They share their scratch.
  [[nodiscard]] std::vector<Call> tasks(Target target) const;
  // Any other way to compute the layer, which should give this target's results.
  [[nodiscard]] Call checked(std::function<void(const Buffers&)> run, Target target) const;
  [[nodiscard]] Floor floor() const;

  [[nodiscard]] const Tensor& input() const { return input_; }
  [[nodiscard]] const Tensor& output() const { return actual_.output; }
  [[nodiscard]] const Tensor& expected_output() const { return expected_.output; }

 private:
  struct Results {
    explicit Results(const Layouts& layouts);
    Tensor output;
    Tensor indices;
  };

  [[nodiscard]] Buffers buffers(const Results& results) const;
  void check(const Call& call, Target target) const;

  Workload workload_;
  Tensor input_;
  Results actual_;
  Results expected_;
};

}  // namespace respool::bench
