// Calls and their results as bytes that mean the same with 32-bit and 64-bit pointers.
#pragma once

#include <cstdint>
#include <cstdio>
#include <deque>
#include <string>
#include <tuple>
#include <vector>

#include "bindings/attributes.hpp"
#include "respool/respool.hpp"

namespace respool::test {

// Tensors are dense here, whatever their layouts say.
struct Request {
  Operator op{};
  Layouts layouts{};
  Target target = Target::automatic;
  std::vector<std::byte> input{};
  std::vector<std::byte> input_indices{};
  std::vector<std::byte> coordinates{};
  // As in a Case.
  std::vector<std::byte> u{};
  std::vector<std::byte> v{};
  std::int64_t v_after_u = 0;
};

struct Reply {
  StatusCode code = StatusCode::ok;
  std::string message{};  // Or the plan's description.
  Target target = Target::automatic;
  bool stray_write = false;
  std::vector<std::byte> output{};
  std::vector<std::byte> indices{};
};

// `carry` either writes a value to the file or reads it from there, so both ends share one list.
class Wire {
 public:
  enum class Way { writes, reads };

  Wire(std::FILE* file, Way way) : file_(file), way_(way) {}

  // False once the file has ended.
  [[nodiscard]] bool ok() const { return ok_; }

  void carry(Request& request) {
    carry_all(request.op, request.layouts.input, request.layouts.output, request.layouts.indices,
              request.layouts.coordinates, request.target, request.input, request.input_indices,
              request.coordinates, request.layouts.u, request.layouts.v, request.u, request.v,
              request.v_after_u);
  }
  void carry(Reply& reply) {
    carry_all(reply.code, reply.message, reply.target, reply.stray_write, reply.output,
              reply.indices);
  }

 private:
  template <class T>
  using Borrowed = std::deque<std::vector<T>>;

  template <class... Values>
  void carry_all(Values&... values) {
    (carry(values), ...);
  }

  void carry_bytes(void* data, std::size_t size) {
    if (size == 0) return;
    ok_ &= size == (way_ == Way::writes ? std::fwrite(data, 1, size, file_)
                                        : std::fread(data, 1, size, file_));
  }

  std::size_t carried_count(std::size_t count) {
    auto fixed = static_cast<std::uint32_t>(count);
    carry(fixed);
    return fixed;
  }

  template <class T>
  void carry(T& value) {
    if constexpr (std::is_scalar_v<T>) {
      carry_bytes(&value, sizeof value);
    } else if constexpr (requires { value.resize(0); }) {
      value.resize(carried_count(value.size()));
      carry_bytes(value.data(), value.size() * sizeof value[0]);
    } else if constexpr (requires { value.has_value(); }) {
      if (carried_count(value.has_value() ? 1 : 0) != 0) carry(value ? *value : value.emplace());
    } else {
      bindings::for_each_attribute<T>([&](const auto& attribute) { carry(attribute.of(value)); });
    }
  }

  template <class T>
  void carry(List<T>& list) {
    std::vector<T> values(list.begin(), list.end());
    carry(values);
    list = values;
  }

  template <class T>
  void carry(std::span<const T>& values) {
    std::vector<T>& kept =
        std::get<Borrowed<T>>(borrowed_).emplace_back(values.begin(), values.end());
    carry(kept);
    if (way_ == Way::reads) values = kept;
  }

  void carry(Layout& layout) { carry_all(layout.type, layout.shape, layout.strides); }

  void carry(Operator& op) {
    const std::size_t kind = carried_count(op.index());
    [&]<std::size_t... kKinds>(std::index_sequence<kKinds...> /*kinds*/) {
      ((kKinds == kind && op.index() != kind ? void(op.emplace<kKinds>()) : void()), ...);
    }
    (std::make_index_sequence<std::variant_size_v<Operator>>());
    std::visit([&](auto& own) { carry(own); }, op);
  }

  std::FILE* file_;
  Way way_;
  bool ok_ = true;
  std::tuple<Borrowed<float>, Borrowed<double>> borrowed_;
};

}  // namespace respool::test
