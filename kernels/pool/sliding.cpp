// For each Hinge and each piece of the columns, one loop goes backwards from the pivot and stores
// the suffixes in the destination. A second goes forwards, and joins each prefix to its suffix.
#include "kernels/pool/sliding.hpp"

#include "kernels/pool/folds_simd.hpp"
#include "kernels/simd/pieces.hpp"
#include "kernels/simd/prefetch.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::pool::RESPOOL_TARGET {
namespace {

// A suffix or a prefix as it grows. `keep` stores a suffix, and `join` completes a stored one.
template <class Fold, class In, class D, class Piece>
struct GrowingFold {
  using T = hn::TFromD<D>;
  static constexpr int kVectors = Piece::kVectors;
  const Sliding& params;
  Piece piece;
  hn::Vec<D> parts[kVectors];
  hn::Vec<D> carried[kVectors];
  std::int64_t terms = 0;

  HWY_INLINE void start() {
    unrolled<kVectors>([&](int i) RESPOOL_BODY { parts[i] = carried[i] = Fold::identity(D{}); });
    terms = 0;
  }
  HWY_INLINE void take(const std::byte* row, std::int64_t /*position*/) {
    unrolled<kVectors>([&](int i) RESPOOL_BODY {
      parts[i] = fold_for<Fold>(params).add(parts[i], piece.template load<In>(row, i));
    });
    if constexpr (Fold::kRounds) {
      // Only long sums slide, and the hardware cannot follow so many rows. Each fetches its next
      // piece.
      if (kVectors == 4) prefetch_piece<In>(D{}, piece, row, 4 * kLanes<D> * sizeof(In));
      // A sum of integers is exact, so it has nothing to carry.
      if (!std::is_integral_v<In> && HWY_UNLIKELY(++terms % kSumBlock == 0)) carry();
    }
  }
  HWY_INLINE void carry() {
    unrolled<kVectors>([&](int i) RESPOOL_BODY {
      const auto total = hn::Add(carried[i], parts[i]);
      const auto added = hn::Sub(total, carried[i]);
      const auto dropped =
          hn::Add(hn::Sub(carried[i], hn::Sub(total, added)), hn::Sub(parts[i], added));
      parts[i] = hn::IfThenElseZero(hn::IsFinite(dropped), dropped);
      carried[i] = total;
    });
  }
  [[nodiscard]] HWY_INLINE hn::Vec<D> value(int i) const {
    return Fold::kRounds && !std::is_integral_v<In> ? hn::Add(carried[i], parts[i]) : parts[i];
  }
  HWY_INLINE void keep(std::byte* dst) const {
    hn::Vec<D> values[kVectors];
    unrolled<kVectors>([&](int i) RESPOOL_BODY { values[i] = value(i); });
    piece.template store<T>(values, dst);
  }
  HWY_INLINE void join(std::byte* dst, std::int64_t output) const {
    hn::Vec<D> values[kVectors];
    unrolled<kVectors>([&](int i) RESPOOL_BODY {
      values[i] = Fold::combine(piece.template load<T>(dst, i), value(i));
    });
    // Only floats are averaged here.
    if constexpr (std::is_same_v<Fold, Sum> && !std::is_integral_v<In>) {
      const auto divisor =
          static_cast<double>(params.mean ? params.windows->at(output).divisor : 1);
      unrolled<kVectors>([&](int i) RESPOOL_BODY {
        values[i] = sizeof(T) == 4
                        ? Fold::finish(values[i], params.scale(divisor))
                        : hn::Div(values[i], hn::Set(D{}, static_cast<T>(std::max(divisor, 1.0))));
      });
    }
    piece.template store<T>(values, dst);
  }
};

// Stands for the fold of a maximum with its position.
struct MaxWithPosition {};

template <class In, class D, class Piece>
struct GrowingFold<MaxWithPosition, In, D, Piece> {
  static constexpr int kVectors = Piece::kVectors;
  const Sliding& params;
  Piece piece;
  hn::Vec<D> best[kVectors];
  hn::Vec<D> where[kVectors];

  HWY_INLINE void start() {
    unrolled<kVectors>([&](int i) RESPOOL_BODY {
      best[i] = Max<false>::identity(D{});
      where[i] = no_positions(D{});
    });
  }
  HWY_INLINE void take(const std::byte* row, std::int64_t position) {
    unrolled<kVectors>([&](int i) RESPOOL_BODY {
      auto here = as_positions(D{}, position);
      if (params.positions.src != 0) {
        here = add_positions(here, piece.template load<In>(row + params.positions.src, i));
      }
      challenge(best[i], where[i], piece.template load<In>(row, i), here, true);
    });
  }
  HWY_INLINE void keep(std::byte* dst) const {
    piece.template store<In>(best, dst);
    piece.template store<In>(where, dst + params.positions.dst);
  }
  HWY_INLINE void join(std::byte* dst, std::int64_t /*output*/) const {
    GrowingFold whole = *this;
    unrolled<kVectors>([&](int i) RESPOOL_BODY {
      challenge(whole.best[i], whole.where[i], piece.template load<In>(dst, i),
                piece.template load<In>(dst + params.positions.dst, i), true);
    });
    whole.keep(dst);
  }
};

template <class Growing>
HWY_INLINE void fold_about_pivot(const Block& block, const Hinge& hinge, Growing growing) {
  const Loop& rows = block.rows;
  // These products could overflow where they are never needed.
  const bool moves = hinge.dilation < rows.range->in_count;
  const std::int64_t spacing = moves ? hinge.dilation * rows.src_stride : 0;
  const std::int64_t dst_step = hinge.outputs > 1 ? hinge.output_step * rows.dst_stride : 0;
  std::byte* const dst = block.dst + hinge.first_output * rows.dst_stride;
  std::int64_t offset = 0;
  const auto start_at = [&](std::int64_t place) RESPOOL_BODY {
    growing.start();
    offset =
        std::clamp<std::int64_t>(hinge.source(place), 0, rows.range->in_count) * rows.src_stride;
  };
  const auto take = [&](std::int64_t place) RESPOOL_BODY {
    growing.take(block.src + offset,
                 (rows.range->in_begin + hinge.source(place)) * rows.index_step);
  };
  start_at(hinge.suffix_end() - 1);
  for (std::int64_t i = hinge.outputs - 1, place = hinge.suffix_end(); i >= 0; --i) {
    for (; place > hinge.begin(i); offset -= spacing) take(--place);
    growing.keep(dst + i * dst_step);
  }
  start_at(hinge.prefix_begin());
  for (std::int64_t i = 0, place = hinge.prefix_begin(); i < hinge.outputs; ++i) {
    for (; place < hinge.end(i); offset += spacing) take(place++);
    growing.join(dst + i * dst_step, rows.range->out_begin + hinge.output(i));
  }
}

template <class Fold, class In, class Out>
void slide_hinge(const Block& given, const Sliding& given_params, const Hinge& given_hinge) {
  const Block block = given;
  const Sliding params = given_params;
  const Hinge hinge = given_hinge;
  const std::int64_t length = block.columns.count;
  with_fitting_vector(
      hn::ScalableTag<Out>{}, length, [&]<class D>([[maybe_unused]] D d) RESPOOL_BODY {
        const auto fold = [&]<class Piece>(Piece piece) RESPOOL_BODY {
          fold_about_pivot(block, hinge, GrowingFold<Fold, In, D, Piece>{params, piece, {}, {}});
        };
        if constexpr (kIsBulky<Fold> || sizeof(Out) == 8) {
          // The loops are long, and these folds are rare, so they take one vector at a time.
          if (length < kLanes<D>) return fold(Partial<D>{length});
          for (std::int64_t x = 0; x < length; x += kLanes<D>) {
            fold(Whole<D, 1>{std::min(x, length - kLanes<D>)});
          }
        } else {
          // A transposition usually puts 32 planes in lanes, which is only two of AVX-512's
          // vectors.
          if constexpr (kLanes<D> == 16 && sizeof(Out) == 4) {
            if (kLanes<D> < length && length <= 2 * kLanes<D>) {
              return fold(Whole<D, 2>{0, length - kLanes<D>});
            }
          }
          constexpr bool kPlain = !kIsNeon || !std::is_same_v<Fold, Max<true>>;
          for_each_piece<true, kPlain, kMostVectors>(d, length, fold);
        }
      });
}

HWY_NOINLINE void slide_each_hinge(const Block& block, const Sliding& params,
                                   void (*slide)(const Block&, const Sliding&, const Hinge&)) {
  Block plane = block;
  for_each_hinge(*params.windows, *block.rows.range, [&](const Hinge& hinge) {
    for (std::int64_t p = 0; p < block.planes.count; ++p) {
      plane.src = block.src + p * block.planes.src_stride;
      plane.dst = block.dst + p * block.planes.dst_stride;
      slide(plane, params, hinge);
    }
  });
}

template <class Fold, class In, class Out>
void sliding(const Block& block, const Sliding& params) {
  slide_each_hinge(block, params, slide_hinge<Fold, In, Out>);
}

}  // namespace

Kernel<Sliding> find(const Sliding& params) {
  return find_pooling(params, [&]<class Fold, class In, class Out>() -> Kernel<Sliding> {
    if constexpr (!kAdds<Fold> && sizeof(Out) >= 4) {
      if (params.positions.dst != 0) return sliding<MaxWithPosition, In, Out>;
    }
    return sliding<Fold, In, Out>;
  });
}

}  // namespace respool::pool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
