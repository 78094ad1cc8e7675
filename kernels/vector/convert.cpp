// Each element to another type.
#include "kernels/params/convert.hpp"
#include "kernels/vector/map.hpp"
#include "kernels/vector/wide.hpp"

HWY_BEFORE_NAMESPACE();
namespace respool::RESPOOL_TARGET {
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

}  // namespace

Kernel<Convert> find(const Convert& params) {
  if (params.precise) return find_wide(params);
  if (is_8_bit_integer(params.src_type) && params.dst_type == DataType::int16) {
    return ByteTypes::find(params.src_type, []<class In>() { return bytes_to_shorts<In>; });
  }
  const auto make = []<class In, class Out>() { return convert<In, Out>; };
  const Kernel<Convert> usual = find_conversion<AllTypes, AllTypes>(params, make);
  return usual != nullptr ? usual : find_conversion<ShortTypes, ShortTypes>(params, make);
}

}  // namespace respool::RESPOOL_TARGET
HWY_AFTER_NAMESPACE();
