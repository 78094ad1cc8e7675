// Interpolation of 8-bit samples on two axes, with channels in lanes.
#include "kernels/params/byte_pixels.hpp"

#include <utility>

#include "kernels/vector/shorts.hpp"
#include "kernels/vector/walk.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
namespace {

struct RoundedProducts {
  template <class D>
  static HWY_INLINE hn::Vec<D> identity(D d) {
    return hn::Zero(d);
  }
  template <class V>
  static HWY_INLINE V start(V x, std::int16_t weight) {
    return add_product<Products::rounded>(0, x, x, hn::Set(hn::DFromV<V>{}, weight));
  }
  template <class V>
  static HWY_INLINE V add(V sum, V x, std::int16_t weight) {
    return add_product<Products::rounded>(1, sum, x, hn::Set(hn::DFromV<V>{}, weight));
  }
  template <class V>
  static HWY_INLINE V finish(V sum, float /*scale*/) {
    return sum;
  }
};

// The walk for Products::blended. It holds only the first tap and the rise to the second, where
// walk() would keep both taps and their difference in registers.
template <int kVectors, class D, class Produce, class Consume>
HWY_INLINE void walk_blending(FilterCourse<2, std::int16_t> course, std::int64_t outputs,
                              const Produce& produce, const Consume& consume) {
  for (;;) {
    hn::Vec<D> first[kVectors];
    hn::Vec<D> rise[kVectors];
    std::int64_t turn = course.last_turn();
    std::int64_t source = course.source(turn - 1);
    produce(source, first);
    // For as long as each output shares a tap with the one before.
    for (;;) {
      const std::int64_t previous = std::exchange(source, course.source(turn));
      // An output that falls on a source takes it for both taps.
      if (source == previous) {
        unrolled<kVectors>([&](int i) RESPOOL_BODY { rise[i] = hn::Zero(D{}); });
      } else {
        produce(source, rise);
        unrolled<kVectors>([&](int i) RESPOOL_BODY { rise[i] = hn::Sub(rise[i], first[i]); });
      }
      do {
        hn::Vec<D> results[kVectors];
        unrolled<kVectors>([&](int i) RESPOOL_BODY {
          results[i] = RoundedProducts::add(first[i], rise[i], course.weight(1));
        });
        consume(results);
        if (--outputs == 0) return;
        course.advance();
      } while (course.last_turn() == turn);
      if (course.last_turn() != ++turn) break;
      unrolled<kVectors>([&](int i) RESPOOL_BODY { first[i] = hn::Add(first[i], rise[i]); });
    }
  }
}

// Two vectors are one of bytes, dealt out within its blocks as pack_blocks() will collect them.
template <class D, class Piece>
HWY_INLINE hn::Vec<D> load_dealt(D d, Piece piece, const std::byte* row, int i, int middle) {
  if constexpr (Piece::kVectors == 1) {
    return for_product(load_shorts<std::uint8_t>(piece, row, i), middle);
  } else {
    const hn::Repartition<std::int8_t, D> bytes;
    const auto levels = as_samples(
        hn::LoadU(bytes, piece.template start<std::int8_t>(row) + piece.offset(i & -2)), middle);
    return hn::BitCast(d, i % 2 == 0 ? hn::InterleaveLower(bytes, hn::Zero(bytes), levels)
                                     : hn::InterleaveUpper(bytes, hn::Zero(bytes), levels));
  }
}

template <bool kRounds, class Piece, class V>
HWY_INLINE void store_dealt(Piece piece, const V (&values)[Piece::kVectors], int middle,
                            std::byte* row) {
  if constexpr (Piece::kVectors == 1) {
    const V levels[] = {kRounds ? whole_levels(values[0])
                                : hn::ShiftRight<kFractionBits>(values[0])};
    store_shorts<std::uint8_t>(piece, levels, middle, row);
  } else {
    const hn::Repartition<std::int8_t, hn::DFromV<V>> bytes;
    unrolled<Piece::kVectors / 2>([&](int i) RESPOOL_BODY {
      hn::StoreU(as_samples(pack_levels<kRounds>(values[2 * i], values[2 * i + 1]), middle), bytes,
                 piece.template start<std::int8_t>(row) + piece.offset(2 * i));
    });
  }
}

// Walks one piece of the channels along output row `plane`.
template <int kTaps, class D, class Piece>
HWY_NOINLINE void walk_byte_piece(const Block& block, const BytePixels& params, std::int64_t plane,
                                  Piece piece) {
  using Results = hn::Vec<D>[Piece::kVectors];
  const Filter& filter = *params.first;
  const Range& range = *block.planes.range;
  const std::int64_t entry = (range.out_begin + plane) * filter.pitch;
  const int middle = middle_of(params.src_type);
  const Loop pixels = block.rows;
  const std::byte* rows[kTaps];
  hn::Vec<D> weights[kTaps];
  unrolled<kTaps>([&](int t) RESPOOL_BODY {
    rows[t] = block.src + (filter.sources[entry + t] - range.in_begin) * block.planes.src_stride;
    weights[t] = hn::Set(D{}, filter.fixed.weights[entry + t]);
  });
  // A blend carries the half that rounds its result through unchanged.
  constexpr bool kBlends = kTaps == 2;
  const auto produce = [&](std::int64_t source, Results& sums) RESPOOL_BODY {
    unrolled<Piece::kVectors>([&](int i) RESPOOL_BODY {
      auto sum = hn::Set(D{}, kBlends ? 1 << (kFractionBits - 1) : 0);
      unrolled<kTaps>([&](int t) RESPOOL_BODY {
        const auto x = load_dealt(D{}, piece, rows[t] + source * pixels.src_stride, i, middle);
        sum = hn::Add(sum, hn::MulFixedPoint15(x, weights[t]));
      });
      sums[i] = sum;
    });
  };
  std::byte* dst = block.dst + plane * block.planes.dst_stride;
  std::int64_t offset = 0;
  const auto consume = [&](const Results& results) RESPOOL_BODY {
    store_dealt<!kBlends>(piece, results, middle, dst + offset);
    offset += pixels.dst_stride;
  };
  const auto course = FilterCourse<kTaps, std::int16_t>::of(params.walked, *pixels.range);
  if constexpr (kBlends) {
    walk_blending<Piece::kVectors, D>(course, pixels.count, produce, consume);
  } else {
    walk<Piece::kVectors, D>(course, RoundedProducts{}, pixels.count, produce, consume);
  }
}

template <int kTaps>
void byte_pixels(const Block& block, const BytePixels& params) {
  with_short_pieces<kRegisters / 2 / kTaps>(
      block.columns.count, [&]<class D>(D /*d*/, const auto& pieces) RESPOOL_BODY {
        for (std::int64_t plane = 0; plane < block.planes.count; ++plane) {
          pieces([&](auto piece)
                     RESPOOL_BODY { walk_byte_piece<kTaps, D>(block, params, plane, piece); });
        }
      });
}

}  // namespace

Kernel<BytePixels> find(const BytePixels& params) {
  return find_taps<kWalkedFilterTaps>(params.first->most_taps,
                                      []<int kTaps>() { return byte_pixels<kTaps>; });
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
