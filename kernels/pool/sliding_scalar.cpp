// Suffixes and prefixes, one column at a time.
#include "kernels/pool/sliding.hpp"

#include "kernels/pool/terms_scalar.hpp"

namespace respool::pool::scalar {
namespace {

// Each of these grows a suffix or a prefix. `keep` stores a suffix, and `join` completes it.
template <class Work>
struct GrowingSum {
  Work part = 0;
  Work carried = 0;
  std::int64_t terms = 0;

  void take(const Sliding& params, const std::byte* src, std::int64_t /*position*/) {
    part += as_term(params, load<Work>(params.src_type, src));
    if (++terms % kSumBlock != 0) return;
    const Work total = carried + part;
    const Work added = total - carried;
    const Work dropped = (carried - (total - added)) + (part - added);
    part = std::isfinite(dropped) ? dropped : 0;
    carried = total;
  }
  void keep(const Sliding& /*params*/, std::byte* dst) const { write(dst, carried + part); }
  void join(const Sliding& params, std::byte* dst, std::int64_t output) const {
    const auto divisor = static_cast<double>(params.windows->at(output).divisor);
    write(dst, finish_sum(params, read<Work>(dst) + (carried + part), divisor));
  }
};

template <class Work, class Position>
struct GrowingMax {
  Winner<Work, Position> winner{};

  void take(const Sliding& params, const std::byte* src, std::int64_t position) {
    const auto rival =
        Winner<Work, Position>::read(params.src_type, src, position, params.positions.src);
    if (rival.beats(winner, true)) winner = rival;
  }
  void keep(const Sliding& params, std::byte* dst) const {
    if (params.positions.dst != 0) return winner.write(dst, params.positions.dst);
    store(params.dst_type, dst, winner.value);
  }
  void join(const Sliding& params, std::byte* dst, std::int64_t /*output*/) const {
    const auto suffix = Winner<Work, Position>::read(params.dst_type, dst, 0, params.positions.dst);
    if (winner.beats(suffix, true)) keep(params, dst);
  }
};

template <class Growing>
void slide(const Block& block, const Sliding& params) {
  const Loop& rows = block.rows;
  for_each_hinge(*params.windows, *rows.range, [&](const Hinge& hinge) {
    for (std::int64_t x = 0; x < block.columns.count; ++x) {
      const auto take = [&](Growing& part, std::int64_t place) {
        const std::int64_t source = hinge.source(place);
        part.take(params, block.src + source * rows.src_stride + x * block.columns.src_stride,
                  (rows.range->in_begin + source) * rows.index_step);
      };
      const auto dst = [&](std::int64_t i) {
        return block.dst + hinge.output(i) * rows.dst_stride + x * block.columns.dst_stride;
      };
      Growing suffix;
      for (std::int64_t i = hinge.outputs - 1, place = hinge.suffix_end(); i >= 0; --i) {
        while (place > hinge.begin(i)) take(suffix, --place);
        suffix.keep(params, dst(i));
      }
      Growing prefix;
      for (std::int64_t i = 0, place = hinge.prefix_begin(); i < hinge.outputs; ++i) {
        while (place < hinge.end(i)) take(prefix, place++);
        prefix.join(params, dst(i), rows.range->out_begin + hinge.output(i));
      }
    }
  });
}

}  // namespace

Kernel<Sliding> find(const Sliding& params) {
  if (!params.is_max())
    return params.precise ? slide<GrowingSum<double>> : slide<GrowingSum<float>>;
  if (params.src_type == DataType::int64) return slide<GrowingMax<std::int64_t, std::int64_t>>;
  if (params.src_type == DataType::uint64) return slide<GrowingMax<std::uint64_t, std::int64_t>>;
  return params.precise ? slide<GrowingMax<double, std::int64_t>>
                        : slide<GrowingMax<float, std::int32_t>>;
}

}  // namespace respool::pool::scalar
