// Windows across rows that overlap, each as a suffix and a prefix.
#include "kernels/params/sliding.hpp"

#include "kernels/vector/prefetch.hpp"
#include "kernels/vector/wide.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

// Each of these grows a suffix or a prefix in one piece of the columns. `keep` stores a suffix, and
// `join` completes it.
template <class Fold, class In>
struct SlidingValues {
  template <class D, class Piece>
  struct Running {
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
        parts[i] = Fold{params.power}.add(parts[i], piece.template load<In>(row, i));
      });
      if constexpr (Fold::kRounds) {
        // Sums are long, and hardware cannot follow so many rows at once.
        if (kVectors == 4) prefetch_piece<In>(D{}, piece, row, 4 * kLanes<D> * sizeof(In));
        if (HWY_UNLIKELY(++terms % kSumBlock == 0)) carry();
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
      return Fold::kRounds ? hn::Add(carried[i], parts[i]) : parts[i];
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
      if constexpr (Fold::kRounds) {
        const auto divisor =
            static_cast<double>(params.mean ? params.windows->at(output).divisor : 1);
        unrolled<kVectors>([&](int i) RESPOOL_BODY {
          values[i] =
              sizeof(T) == 4
                  ? Fold::finish(values[i], params.scale(divisor))
                  : hn::Div(values[i], hn::Set(D{}, static_cast<T>(std::max(divisor, 1.0))));
        });
      }
      piece.template store<T>(values, dst);
    }
  };
};

template <class In>
struct SlidingWinners {
  template <class D, class Piece>
  struct Running {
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
        challenge<true>(best[i], where[i], piece.template load<In>(row, i), here);
      });
    }
    HWY_INLINE void keep(std::byte* dst) const {
      piece.template store<In>(best, dst);
      piece.template store<In>(where, dst + params.positions.dst);
    }
    HWY_INLINE void join(std::byte* dst, std::int64_t /*output*/) const {
      Running whole = *this;
      unrolled<kVectors>([&](int i) RESPOOL_BODY {
        challenge<true>(whole.best[i], whole.where[i], piece.template load<In>(dst, i),
                        piece.template load<In>(dst + params.positions.dst, i));
      });
      whole.keep(dst);
    }
  };
};

template <class Kind, class D, class Piece>
HWY_INLINE void fold_about(const Block& block, const Sliding& params, const Hinge& hinge,
                           Piece piece) {
  const Loop& rows = block.rows;
  typename Kind::template Running<D, Piece> running{params, piece, {}, {}};
  // Only a window with several real taps moves by these.
  const bool moves = hinge.dilation < rows.range->in_count;
  const std::int64_t spacing = moves ? hinge.dilation * rows.src_stride : 0;
  const std::int64_t dst_step = hinge.outputs > 1 ? hinge.output_step * rows.dst_stride : 0;
  std::byte* const dst = block.dst + hinge.first_output * rows.dst_stride;
  std::int64_t offset = 0;
  const auto start_at = [&](std::int64_t place) RESPOOL_BODY {
    running.start();
    offset =
        std::clamp<std::int64_t>(hinge.source(place), 0, rows.range->in_count) * rows.src_stride;
  };
  const auto take = [&](std::int64_t place) RESPOOL_BODY {
    running.take(block.src + offset,
                 (rows.range->in_begin + hinge.source(place)) * rows.index_step);
  };
  start_at(hinge.suffix_end() - 1);
  for (std::int64_t i = hinge.outputs - 1, place = hinge.suffix_end(); i >= 0; --i) {
    for (; place > hinge.begin(i); offset -= spacing) take(--place);
    running.keep(dst + i * dst_step);
  }
  start_at(hinge.prefix_begin());
  for (std::int64_t i = 0, place = hinge.prefix_begin(); i < hinge.outputs; ++i) {
    for (; place < hinge.end(i); offset += spacing) take(place++);
    running.join(dst + i * dst_step, rows.range->out_begin + hinge.output(i));
  }
}

// Two vectors are what a transposition usually puts in lanes.
template <class Kind, class Work>
HWY_NOINLINE void slide_hinge(const Block& given, const Sliding& given_params, const Hinge hinge) {
  const Block block = given;
  const Sliding params = given_params;
  const std::int64_t length = block.columns.count;
  with_fitting_vector(hn::ScalableTag<Work>{}, length, [&]<class D>(D d) RESPOOL_BODY {
    const auto fold = [&](auto piece)
                          RESPOOL_BODY { fold_about<Kind, D>(block, params, hinge, piece); };
    if constexpr (kLanes<D> == 16 && sizeof(Work) == 4) {
      if (kLanes<D> < length && length <= 2 * kLanes<D>)
        return fold(Whole<D, 2>{0, length - kLanes<D>});
    }
    if constexpr (kMostVectors > 4 && std::is_same_v<Kind, SlidingValues<Max<true>, float>>) {
      for_each_piece<true, false, kMostVectors>(d, length, fold);
    } else {
      for_each_plain_piece(d, length, fold);
    }
  });
}

template <class Kind, class Work>
void slide(const Block& block, const Sliding& params) {
  for_each_hinge(*params.windows, *block.rows.range,
                 [&](const Hinge& hinge) { slide_hinge<Kind, Work>(block, params, hinge); });
}

template <class T>
Kernel<Sliding> find_sliding(const Sliding& params) {
  if (params.positions.dst != 0) return slide<SlidingWinners<T>, T>;
  if constexpr (std::is_floating_point_v<T>) {
    if (params.combine == Combine::sum) return slide<SlidingValues<Sum<false>, T>, T>;
    if (params.combine == Combine::power_sum) return slide<SlidingValues<Sum<true>, T>, T>;
  }
  if constexpr (std::is_same_v<T, float>) {
    return find_max(params, []<class Fold>() { return slide<SlidingValues<Fold, T>, T>; });
  } else {
    return slide<SlidingValues<Max<std::is_floating_point_v<T>>, T>, T>;
  }
}

}  // namespace

Kernel<Sliding> find(const Sliding& params) {
  if (params.precise) {
    return find_wide_type(params.src_type, [&]<class T>() { return find_sliding<T>(params); });
  }
  if (params.src_type == DataType::float32) return find_sliding<float>(params);
  return ByteTypes::find(params.src_type, [&]<class T>() {
    return params.is_max() ? slide<SlidingValues<Max<false>, T>, T>
                           : slide<SlidingValues<Sum<false>, T>, float>;
  });
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
