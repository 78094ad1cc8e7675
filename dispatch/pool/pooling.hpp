// What the pool family's kinds share when they offer a pass, and when they prepare it.
#pragma once

#include "dispatch/common/two_axes.hpp"
#include "kernels/pool/pool.hpp"

namespace respool::pool {

// How the next Folding of `src` combines its taps.
Combine combine_of(const Job& job, const Buffer& src);

// The walks divide every sum by its divisor, so they cannot take the plain sums that an Lp norm or
// most averages of integers need. They do take a whole average of 16-bit integers over small
// windows.
bool is_mean_or_max(const Job& job, const Buffer& src);

// Offers the pass of a walk that keeps its source's type.
void offer_walk(const Job& job, const Buffer& src, const TwoAxes& two, bool fits_output,
                Offers& offers);

inline bool has_one_divisor(const Windows& windows) {
  return windows.all_full() || (windows.divisor_counts_padding &&
                                windows.at(windows.out_length - 1).divisor == windows.kernel);
}

// The type in which the next Folding of `src` can keep its sums. An average of 16-bit samples soon
// has more digits than float32, but int32 holds most of them, in twice as many lanes as float64.
DataType type_of_sums(const Job& job, const Buffer& src);

// PassKind::has_kernel for parameters whose rule `takes` needs the two types and the Combine.
template <class Params>
bool takes_types_and_combine(const Job& job, const Pass& pass, const Vectors& vectors) {
  return has_typed_kernel<Params::takes>(vectors, pass.src.type, pass.dst.type,
                                         combine_of(job, pass.src));
}

// The same for a kind that has other parameters for a maximum with indices.
template <class Params, class WithIndices>
bool takes_with_or_without_indices(const Job& job, const Pass& pass, const Vectors& vectors) {
  return job.problem.with_indices ? takes_types<WithIndices>(job, pass, vectors)
                                  : takes_types_and_combine<Params>(job, pass, vectors);
}

// The Variants that several kinds have: the kernel that keeps positions, and AVX2's kernel for the
// pools that is_left_to_avx2() names.
bool has_indices(const Job& job, const Pass& pass);
bool borrows_avx2(const Job& job, const Pass& pass);
bool has_indices_and_borrows_avx2(const Job& job, const Pass& pass);
inline constexpr Variant kWithIndices{.name = "indices", .suits = has_indices, .required = true};
inline constexpr Variant kBorrowed{"half_width", borrows_avx2, true};
inline constexpr Variant kBorrowedWithIndices{.name = "indices_half_width",
                                              .suits = has_indices_and_borrows_avx2,
                                              .half_width = true,
                                              .required = true};
inline constexpr std::array kBorrowedVariant{&kBorrowed};
inline constexpr std::array kIndicesAndBorrowedVariants{&kBorrowedWithIndices, &kWithIndices,
                                                        &kBorrowed};

// For a general kind: offers the next Folding of `src` in vectors if its layout `suits_vectors` and
// there is such a kernel, and else in scalar code. The vector kernel may write the output itself if
// it `fits_output`.
void offer_general(const Job& job, const Buffer& src, bool suits_vectors, bool fits_output,
                   Offers& offers);

Pooling pooling(const Builder& builder);
Positions positions(const Builder& builder);

// For a mean within rows, sets a factor for each element of an output row. Else it does nothing.
Status pack_scales(const Builder& builder, const Windows& windows, std::int64_t pixel,
                   const float*& scales);

// x86's maximum of floats drops a NaN, and keeping it takes more instructions. But the plain one
// raises a flag when it meets a NaN, so a tile tries that first, and is done again only if the flag
// is up.
bool has_quick_maximum(const Builder& builder, const Pooling& params);

// Adds a Call whose parameters are a Pooling, with its quick kernel if it has one.
template <class Own>
Status add_pooling(Builder& builder, Own call) {
  auto params = call.params;
  if (builder.runs_in_vectors<decltype(params)>(call.loops) && has_quick_maximum(builder, params)) {
    params.combine = Combine::max_of_numbers;
    call.quick_kernel = builder.vector_kernel(params);
    builder.watch(FloatFlag::invalid);
  }
  return builder.add(call);
}

template <class Params>
Status add_pooling(Builder& builder, const Loops& loops, const Params& params) {
  return add_pooling(builder, KernelCall<Params>(loops, params));
}

}  // namespace respool::pool
