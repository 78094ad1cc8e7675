// A case, restated in the C interface's structs. It points into the case, which must outlive it.
#pragma once

#include <memory>
#include <vector>

#include "respool/respool.h"
#include "tests/support/case.hpp"

namespace respool::test {

struct DestroyPlan {
  void operator()(respool_plan* plan) const { respool_plan_destroy(plan); }
};
using CPlan = std::unique_ptr<respool_plan, DestroyPlan>;

// Calls a C function with a last argument for the error, and returns both as one Status.
template <class Function, class... Arguments>
Status call_c(Function function, Arguments... arguments) {
  respool_error error{};
  const respool_status code = function(arguments..., &error);
  return {static_cast<StatusCode>(code), error.message};
}

respool_buffers buffers_in_c(const Buffers& buffers);

class CCall {
 public:
  CCall(const Case& c, const Execution& how);
  CCall(const CCall&) = delete;
  CCall& operator=(const CCall&) = delete;

  Result<Dims> output_shape() const;
  Status create(CPlan& plan) const;
  Status plan_and_run(const Buffers& buffers) const;

  respool_operator op{};
  respool_layouts layouts{};
  respool_execution execution{};

 private:
  void set(const Resize& from);
  void set(const ResizeYuv& from);
  // The attributes that those two share.
  template <class Resizing>
  void set_resizing(const Resizing& from);
  void set(const RoiAlign& from);
  void set(const GridSample& from);
  template <class Pool>
  void set(const Pool& from);

  respool_layout indices_{};
  respool_layout coordinates_{};
  respool_layout u_{};
  respool_layout v_{};
  respool_quantization quantization_{};
  std::int32_t alpha_ = 0;
  std::vector<float> scales_;
  std::vector<std::int64_t> fractions_;
};

}  // namespace respool::test
