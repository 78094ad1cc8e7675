#include "tests/support/guarded.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "tests/support/system.hpp"

// Null unless AddressSanitizer is linked in.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" [[gnu::weak]] void __asan_poison_memory_region(const volatile void*, std::size_t);
extern "C" [[gnu::weak]] void __asan_unpoison_memory_region(const volatile void*, std::size_t);
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace respool::test {
namespace {

void unpoison(std::span<std::byte> bytes) {
  if (__asan_unpoison_memory_region != nullptr) {
    __asan_unpoison_memory_region(bytes.data(), bytes.size());
  }
}

std::size_t extent(const std::vector<std::int64_t>& offsets) {
  if (offsets.empty()) return 0;
  const auto [least, greatest] = std::minmax_element(offsets.begin(), offsets.end());
  return *greatest - *least + 1;
}

}  // namespace

GuardedBytes::GuardedBytes(std::size_t size, const Placement& placement) {
  const std::size_t page = page_size();
  const std::size_t usable = (size + placement.gap + page - 1) / page * page;
  pages_ = map_pages(usable + 2 * page).subspan(page, usable);
  protect(pages_, Access::write);
  bytes_ = pages_.subspan(placement.at_end ? usable - size - placement.gap : placement.gap, size);
}

GuardedBytes::~GuardedBytes() {
  unpoison(pages_);
  unmap_pages({pages_.data() - page_size(), pages_.size() + 2 * page_size()});
}

std::vector<std::int64_t> offsets_of(const Layout& layout) {
  std::vector<std::int64_t> offsets(oracle::count(layout.shape));
  std::int64_t known = 1;
  for (std::size_t axis = layout.shape.size(); !offsets.empty() && axis-- > 0;) {
    const std::int64_t stride = layout.strides.empty() ? known : layout.strides[axis];
    const std::int64_t block = known;
    known *= layout.shape[axis];
    for (std::int64_t i = block; i < known; ++i) offsets[i] = offsets[i - block] + stride;
  }
  return offsets;
}

GuardedTensor::GuardedTensor(const Layout& layout, const Placement& placement)
    : layout_(layout),
      width_(static_cast<std::int64_t>(oracle::size_of(layout.type))),
      offsets_(offsets_of(layout)),
      memory_(extent(offsets_) * width_, placement) {
  if (offsets_.empty()) return;
  origin_ = memory_.bytes().data() - *std::min_element(offsets_.begin(), offsets_.end()) * width_;
  for (std::int64_t& offset : offsets_) offset *= width_;
  guard_empty_pages();
  // As a float this is a NaN, so a gap that reaches an output shows there.
  fill(std::byte{0xFF});
}

void GuardedTensor::guard_empty_pages() {
  const std::size_t page = page_size();
  const std::span<std::byte> pages = memory_.pages();
  std::vector<char> used(pages.size() / page);
  const int shift = std::countr_zero(page);
  for (const std::int64_t offset : offsets_) {
    const std::ptrdiff_t first = origin_ + offset - pages.data();
    used[first >> shift] = used[(first + width_ - 1) >> shift] = 1;
  }
  for (auto run = used.begin(); run != used.end();) {
    const auto stop = std::find(run, used.end(), *run == 0 ? 1 : 0);
    const auto part = pages.subspan((run - used.begin()) * page, (stop - run) * page);
    if (*run == 0) protect(part, Access::none);
    if (*run == 1) accessible_.push_back(part);
    run = stop;
  }
}

void GuardedTensor::poison_gaps() const {
  if (__asan_poison_memory_region == nullptr) return;
  for (const auto part : accessible_) __asan_poison_memory_region(part.data(), part.size());
  for (const std::int64_t offset : offsets_)
    unpoison({origin_ + offset, origin_ + offset + width_});
}

void GuardedTensor::fill(std::byte filler) {
  filler_ = filler;
  for (const auto part : accessible_) {
    unpoison(part);
    std::memset(part.data(), static_cast<int>(filler), part.size());
  }
  poison_gaps();
}

void GuardedTensor::store(const void* dense) {
  const auto* from = static_cast<const std::byte*>(dense);
  for (const std::int64_t offset : offsets_) {
    std::memcpy(origin_ + offset, from, width_);
    from += width_;
  }
}

Tensor GuardedTensor::load() const {
  Tensor dense(layout_.type, layout_.shape);
  std::byte* to = dense.bytes.data();
  for (const std::int64_t offset : offsets_) {
    std::memcpy(to, origin_ + offset, width_);
    to += width_;
  }
  return dense;
}

void GuardedTensor::make_read_only() {
  for (const auto part : accessible_) protect(part, Access::read);
}

bool GuardedTensor::untouched() const {
  return std::all_of(accessible_.begin(), accessible_.end(), [&](std::span<std::byte> part) {
    unpoison(part);
    return part[0] == filler_ && std::memcmp(part.data(), &part[1], part.size() - 1) == 0;
  });
}

bool GuardedTensor::gaps_untouched() {
  for (const std::int64_t offset : offsets_) {
    std::memset(origin_ + offset, static_cast<int>(filler_), width_);
  }
  return untouched();
}

}  // namespace respool::test
