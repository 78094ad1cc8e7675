#include "tables/slices.hpp"

#include "tables/errors.hpp"
#include "tables/filters.hpp"

namespace respool {
namespace {

Status check_made(const void* table) {
  return table != nullptr ? Status{} : out_of_memory("a plan's tables");
}

// A slice that lies wholly in the padding keeps one input, which it does not read.
Status slice_windows(AxisTable& table, std::int64_t first, Arena& arena,
                     std::int64_t& first_input) {
  Windows windows = *table.windows;
  const std::int64_t begin = windows.start(first);
  const std::int64_t end = windows.start(first + table.out_length - 1) + windows.span();
  first_input = std::clamp<std::int64_t>(begin, 0, windows.in_length - 1);
  table.in_length = std::clamp(end, first_input + 1, windows.in_length) - first_input;
  windows.pad_end += windows.in_length - first_input - table.in_length;
  windows.pad_begin = first_input - begin;
  windows.in_length = table.in_length;
  windows.out_length = table.out_length;
  return check_made(table.windows = arena.copy(windows));
}

// The sources of the table's outputs, counted from the first that any reads. Output j has
// `taps(j)`.
template <class Taps>
const std::int32_t* slice_sources(const std::int32_t* sources, std::int64_t pitch, Taps taps,
                                  AxisTable& table, Arena& arena, std::int64_t& first_input) {
  std::int32_t low = sources[0];
  std::int32_t high = low;
  for (std::int64_t j = 0; j < table.out_length; ++j) {
    low = std::min(low, sources[j * pitch]);
    high = std::max(high, sources[j * pitch + taps(j) - 1]);
  }
  // Kernels may take any output to have a whole pitch of inputs around it.
  const auto widest = static_cast<std::int32_t>(std::min(pitch, table.in_length) - 1);
  low = std::max(std::min(low, high - widest), 0);
  high = std::max(high, low + widest);
  auto* moved = arena.allocate<std::int32_t>(table.out_length * pitch);
  for (std::int64_t j = 0; moved != nullptr && j < table.out_length; ++j) {
    for (std::int64_t t = 0; t < taps(j); ++t) moved[j * pitch + t] = sources[j * pitch + t] - low;
  }
  first_input = low;
  table.in_length = high - low + 1;
  return moved;
}

template <class Weight>
Status mirror_filter(AxisTable& table, const Weight* Filter::*member, Arena& arena) {
  const Filter& old = *table.filter;
  auto* counts = arena.allocate<std::int32_t>(table.out_length);
  auto* sources = arena.allocate<std::int32_t>(table.out_length * old.pitch);
  auto* weights = arena.allocate<Weight>(table.out_length * old.pitch);
  if (!counts || !sources || !weights) return check_made(nullptr);
  for (std::int64_t j = 0, at = 0; j < table.out_length; ++j, at += old.pitch) {
    const std::int64_t other = table.out_length - 1 - j;
    std::int32_t count = 0;
    for (std::int64_t t = other * old.pitch + old.counts[other] - 1; t >= other * old.pitch; --t) {
      const auto source = static_cast<std::int32_t>(table.in_length - 1 - old.sources[t]);
      if (count > 0 && sources[at + count - 1] == source) {
        weights[at + count - 1] += (old.*member)[t];
      } else {
        sources[at + count] = source;
        weights[at + count++] = (old.*member)[t];
      }
    }
    counts[j] = old.counts[other];
    pad_taps(count, counts[j], sources + at, weights + at);
  }
  Filter filter = old;
  filter.counts = counts;
  filter.sources = sources;
  filter.*member = weights;
  return check_made(table.filter = arena.copy(filter));
}

}  // namespace

Status slice(AxisTable& table, std::int64_t first, std::int64_t count, Arena& arena,
             std::int64_t& first_input) {
  table.out_length = count;
  if (count == 0) return {};
  if (table.windows != nullptr) return slice_windows(table, first, arena, first_input);
  if (table.picks != nullptr) {
    table.picks = slice_sources(
        table.picks + first, 1, [](std::int64_t) { return 1; }, table, arena, first_input);
    return check_made(table.picks);
  }
  Filter filter = *table.filter;
  filter.counts += first;
  filter.sources = slice_sources(
      filter.sources + first * filter.pitch, filter.pitch,
      [&](std::int64_t j) { return filter.counts[j]; }, table, arena, first_input);
  RESPOOL_TRY(check_made(filter.sources));
  if (filter.weights != nullptr) filter.weights += first * filter.pitch;
  if (filter.precise_weights != nullptr) filter.precise_weights += first * filter.pitch;
  return check_made(table.filter = arena.copy(filter));
}

Status mirror(AxisTable& table, Arena& arena) {
  if (table.filter != nullptr) {
    return table.filter->weights != nullptr ? mirror_filter(table, &Filter::weights, arena)
                                            : mirror_filter(table, &Filter::precise_weights, arena);
  }
  if (table.picks == nullptr) return {};
  auto* picks = arena.allocate<std::int32_t>(table.out_length);
  for (std::int64_t j = 0; picks != nullptr && j < table.out_length; ++j) {
    picks[j] =
        static_cast<std::int32_t>(table.in_length - 1 - table.picks[table.out_length - 1 - j]);
  }
  return check_made(table.picks = picks);
}

}  // namespace respool
