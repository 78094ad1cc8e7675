// Registers the kernels when the program starts or loads them.
//
// A stock kernel is registered for its operator's name alone. One that is also keyed by the types
// and dimension orders of a call's tensors wins over it, when a method is loaded.
#include <executorch/runtime/kernel/operator_registry.h>

#include <array>
#include <cstddef>
#include <forward_list>
#include <string>
#include <utility>

#include "kernel.hpp"
#include "tensors.hpp"

namespace respool::et {
namespace {

namespace runtime = ::executorch::runtime;

constexpr auto kReplacements = std::to_array<Replacement>({
    {"aten::upsample_nearest2d.vec_out", read_nearest, 3},
    {"aten::upsample_bilinear2d.vec_out", read_bilinear, 4},
    {"aten::_upsample_bilinear2d_aa.out", read_antialiased_bilinear, 5},
    {"aten::_upsample_bicubic2d_aa.out", read_antialiased_bicubic, 5},
    {"aten::max_pool2d_with_indices.out", read_max_pool, 6, Form::pool_with_indices},
    {"aten::avg_pool2d.out", read_average_pool, 7, Form::pool},
    {"aten::_adaptive_avg_pool2d.out", read_adaptive_average_pool, 2, Form::pool},
    {"aten::grid_sampler_2d.out", read_grid_sample, 5, Form::sample},
});

constexpr const char* kChannelsFirst = "0,1,2,3";
constexpr const char* kChannelsLast = "0,2,3,1";
constexpr const char* kUnbatched = "0,1,2";

// A key lists each tensor among the arguments. A lone output comes again, as the returned value.
std::string key_of(Form form, ScalarType type, const char* order) {
  const auto tensor = [](ScalarType its_type, const char* its_order) {
    return std::to_string(static_cast<int>(its_type)) + ';' + its_order;
  };
  const std::string input = tensor(type, order);
  if (form == Form::sample) {
    const std::string other = '|' + tensor(type, kChannelsFirst);
    return "v1/" + input + other + other + other;
  }
  const ScalarType last = form == Form::pool_with_indices ? ScalarType::Long : type;
  return "v1/" + input + '|' + input + '|' + tensor(last, order);
}

void register_kernel(const Replacement& replacement, runtime::OpFunction function) {
  // The registry borrows the keys for good.
  static auto& keys = *new std::forward_list<std::string>;
  for (const ScalarType type : {ScalarType::Float, ScalarType::Half}) {
    for (const char* order : {kChannelsFirst, kChannelsLast, kUnbatched}) {
      const bool pools = replacement.form == Form::pool || replacement.has_indices();
      if (order == kUnbatched && !pools) continue;
      const char* key = keys.emplace_front(key_of(replacement.form, type, order)).c_str();
      // It aborts rather than fail.
      static_cast<void>(runtime::register_kernel(runtime::Kernel(replacement.name, key, function)));
    }
  }
}

// The registry takes plain functions, so each operator needs one of its own.
template <std::size_t Index>
void kernel(Context& context, Arguments arguments) {
  run_kernel(kReplacements[Index], context, arguments);
}

template <std::size_t... Index>
bool register_all(std::index_sequence<Index...> /*indices*/) {
  (register_kernel(kReplacements[Index], kernel<Index>), ...);
  return true;
}

[[maybe_unused]] const bool is_registered =
    register_all(std::make_index_sequence<kReplacements.size()>());

}  // namespace
}  // namespace respool::et
