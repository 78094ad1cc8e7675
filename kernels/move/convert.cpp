// out[y][x] = in[y][x] in another type. Rows are contiguous on both sides. Integers are rounded to
// nearest even and saturated.
#include "kernels/common/moves.hpp"
#include "kernels/simd/map.hpp"
#include "kernels/simd/wide.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::move::RESPOOL_TARGET {
namespace {

template <class In, class Out>
void convert(const Block& block, const Convert& params) {
  map<In, Out>(
      block, [](FloatVector v) RESPOOL_BODY { return v; }, params.streams_src ? 4 * kFarAhead : 0);
}

template <class In>
void bytes_to_shorts(const Block& given, const Convert& /*params*/) {
  using D = hn::ScalableTag<std::int16_t>;
  const Block block = given;
  for (std::int64_t y = 0; y < block.rows.count; ++y) {
    for_each_plain_piece(D{}, block.columns.count, [&]<class Piece>(Piece piece) RESPOOL_BODY {
      hn::Vec<D> shorts[Piece::kVectors];
      for (int i = 0; i < Piece::kVectors; ++i) {
        shorts[i] = piece.template load<In>(block.src + y * block.rows.src_stride, i);
      }
      piece.template store<std::int16_t>(shorts, block.dst + y * block.rows.dst_stride);
    });
  }
}

template <class In>
void to_doubles(const Block& block, const Convert& /*params*/) {
  map_wide<Stored<In>, double>(block, [](auto stored, std::int64_t /*x*/) RESPOOL_BODY {
    if constexpr (sizeof(In) == 4) {
      return hn::PromoteTo(Doubles{}, stored);
    } else if constexpr (std::is_integral_v<In>) {
      return hn::PromoteTo(Doubles{}, hn::PromoteTo(hn::Rebind<std::int32_t, Doubles>{}, stored));
    } else {
      return hn::PromoteTo(Doubles{}, widen<In>(hn::Rebind<float, Doubles>{}, stored));
    }
  });
}

template <class Out>
void from_doubles(const Block& block, const Convert& /*params*/) {
  map_wide<double, Out>(block, [](hn::Vec<Doubles> value, std::int64_t /*x*/) RESPOOL_BODY {
    const hn::Rebind<Out, Doubles> out;
    if constexpr (std::is_integral_v<Out>) {
      using Limits = std::numeric_limits<Out>;
      value = hn::Round(hn::Clamp(value, hn::Set(Doubles{}, Limits::lowest()),
                                  hn::Set(Doubles{}, Limits::max())));
    }
    if constexpr (sizeof(Out) == 4) {
      return hn::DemoteTo(out, value);
    } else {
      return hn::DemoteTo(out, hn::DemoteTo(hn::Rebind<std::int32_t, Doubles>{}, value));
    }
  });
}

}  // namespace

Kernel<Convert> find(const Convert& params) {
  return find_typed<Convert>(params, []<class In, class Out>() -> Kernel<Convert> {
    if constexpr (std::is_same_v<Out, double>) {
      return to_doubles<In>;
    } else if constexpr (std::is_same_v<In, double>) {
      return from_doubles<Out>;
    } else if constexpr (sizeof(In) == 1 && sizeof(Out) == 2) {
      return bytes_to_shorts<In>;
    } else {
      return convert<In, Out>;
    }
  });
}

}  // namespace respool::move::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
