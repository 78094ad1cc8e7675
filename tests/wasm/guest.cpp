// Answers each Request on its standard input with a Reply on its standard output.
#include <algorithm>
#include <cstring>

#include "tests/wasm/wire.hpp"

namespace respool::test {
namespace {

// A tensor in its layout, with a filler in its gaps and on either side.
class Spread {
 public:
  explicit Spread(const Layout& layout) : width_(element_size(layout.type)) {
    for (std::size_t axis = layout.shape.size(); axis-- > 0;) {
      const auto inside = static_cast<std::int64_t>(offsets_.size());
      const std::int64_t stride = layout.strides.empty() ? inside : layout.strides[axis];
      offsets_.resize(inside * layout.shape[axis]);
      for (std::size_t i = inside; i < offsets_.size(); ++i)
        offsets_[i] = offsets_[i - inside] + stride;
    }
    if (offsets_.empty()) return;
    const auto [least, greatest] = std::minmax_element(offsets_.begin(), offsets_.end());
    memory_.assign((*greatest - *least + 1) * width_ + 2 * kMargin, kFiller);
    origin_ = memory_.data() + kMargin - *least * width_;
  }

  template <class T = void>
  T* data() {
    return reinterpret_cast<T*>(origin_);
  }

  void fill(const std::vector<std::byte>& dense) {
    for (std::size_t i = 0; i < dense.size() / width_; ++i)
      std::memcpy(at(i), &dense[i * width_], width_);
  }

  // Leaves the filler in the elements' places.
  std::vector<std::byte> take() {
    std::vector<std::byte> dense;
    for (std::size_t i = 0; i < offsets_.size(); ++i) {
      dense.insert(dense.end(), at(i), at(i) + width_);
      std::fill_n(at(i), width_, kFiller);
    }
    return dense;
  }

  [[nodiscard]] bool is_all_filler() const {
    return std::count(memory_.begin(), memory_.end(), kFiller) == std::ssize(memory_);
  }

 private:
  static constexpr std::size_t kMargin = 64;
  static constexpr std::byte kFiller{0xFF};

  std::byte* at(std::size_t i) { return origin_ + offsets_[i] * width_; }

  std::size_t width_;
  std::vector<std::int64_t> offsets_{0};
  std::vector<std::byte> memory_;
  std::byte* origin_ = nullptr;
};

// A frame's U and V, in one buffer if the request interleaves them.
class Chroma {
 public:
  explicit Chroma(const Request& request)
      : u_(first_layout(request)), v_(request.layouts.v.value_or(kNone)) {
    std::vector<std::byte> first = request.u;
    if (request.v_after_u != 0 && !first.empty()) {
      first.insert(first.end(), request.v.begin(), request.v.end());
      distance_ =
          request.v_after_u * static_cast<std::int64_t>(element_size(request.layouts.u->type));
    }
    u_.fill(first);
    v_.fill(request.v);
  }

  const void* u() { return u_.data(); }
  const void* v() { return distance_ != 0 ? u_.data<std::byte>() + distance_ : v_.data(); }

 private:
  static constexpr Layout kNone{DataType::uint8, {0}};

  static Layout first_layout(const Request& request) {
    if (request.v_after_u == 0) return request.layouts.u.value_or(kNone);
    const auto& [type, shape, strides] = *request.layouts.u;
    return {type, {2, shape[0], shape[1]}, {request.v_after_u, strides[0], strides[1]}};
  }

  Spread u_;
  Spread v_;
  std::int64_t distance_ = 0;
};

Reply answer(const Request& request) {
  const Layouts& layouts = request.layouts;
  const Result<Plan> plan = Plan::create(request.op, layouts, {.target = request.target});
  if (!plan) return {plan.status().code(), plan.status().message()};
  Spread input(layouts.input);
  Spread output(layouts.output);
  Spread indices(layouts.indices.value_or(Layout{DataType::int64, {0}}));
  input.fill(request.input);
  indices.fill(request.input_indices);
  Spread coordinates(layouts.coordinates.value_or(Layout{DataType::float32, {0}}));
  coordinates.fill(request.coordinates);
  Chroma chroma(request);
  const bool reads_indices = std::holds_alternative<MaxUnpool>(request.op) || layouts.coordinates;
  // An operator ignores the addresses that it has no use for.
  auto* index_data = indices.data<std::int64_t>();
  const Status status = plan->run({input.data(), output.data(), index_data, index_data,
                                   coordinates.data(), index_data, chroma.u(), chroma.v()});
  Reply reply{status.code(), status ? plan->description() : status.message(), plan->target()};
  reply.output = output.take();
  if (!reads_indices) reply.indices = indices.take();
  reply.stray_write = !output.is_all_filler() || (!reads_indices && !indices.is_all_filler());
  return reply;
}

}  // namespace
}  // namespace respool::test

int main() {
  using respool::test::Wire;
  Wire requests(stdin, Wire::Way::reads);
  Wire replies(stdout, Wire::Way::writes);
  while (replies.ok()) {
    respool::test::Request request;
    requests.carry(request);
    if (!requests.ok()) return 0;
    respool::test::Reply reply = respool::test::answer(request);
    replies.carry(reply);
  }
  return 1;
}
