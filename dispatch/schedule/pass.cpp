#include "dispatch/schedule/pass.hpp"

#include <new>

namespace respool {

bool Offers::add(const Buffer& dst) {
  if (!job_.has_vectors()) return false;
  // Picking from scratch needs the whole axis there, and would make a frame a single tile.
  const bool picks = job_.problem.fold == Fold::pick && dst.foldings > src_.foldings;
  if (picks && job_.problem.in_step && src_.place == Place::scratch) return false;
  Pass& pass = *new (&room_.passes[count_]) Pass{.kind = &kind_, .src = src_, .dst = dst};
  const auto has_kernel = [&] {
    return kind_.has_kernel == nullptr || kind_.has_kernel(job_, pass, pass.vectors(job_));
  };
  const bool is_avx512 = job_.vectors.bytes == 2 * kAvx2Vectors.bytes;
  for (const Variant* variant : kind_.variants) {
    pass.variant = variant;
    if ((is_avx512 || !variant->half_width) && variant->suits(job_, pass) && has_kernel()) {
      ++count_;
      return true;
    }
  }
  pass.variant = nullptr;
  if (!has_kernel()) return false;
  ++count_;
  return true;
}

void Offers::add_scalar(const Buffer& dst) {
  new (&room_.passes[count_++]) Pass{.kind = &kind_, .src = src_, .dst = dst, .vectorized = false};
}

}  // namespace respool
