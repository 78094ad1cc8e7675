// The floor and oneDNN for native.py. Each race_make_ function returns a Call, or null if it
// cannot.
#include <cstddef>
#include <cstdint>
#include <dnnl.hpp>
#include <functional>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "floor/floor.hpp"

namespace {

using dnnl::memory;
using Call = std::function<void()>;
using Integers = const std::int64_t*;

// native.py declares the same fields. Strides are in elements.
struct Tensor {
  void* data;
  std::int64_t rank;
  Integers shape;
  Integers strides;
};

struct Window {
  Integers kernel;
  Integers strides;
  Integers pad_begin;
  Integers pad_end;
};

const dnnl::engine& cpu() {
  static const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
  return engine;
}

memory wrap(const Tensor& tensor, memory::data_type type) {
  const memory::dims shape(tensor.shape, tensor.shape + tensor.rank);
  const memory::dims strides(tensor.strides, tensor.strides + tensor.rank);
  return {{shape, type, strides}, cpu(), tensor.data};
}

memory channels_last_like(const memory& other) {
  using enum memory::format_tag;
  const memory::desc desc = other.get_desc();
  const int rank = desc.get_ndims();
  return {{desc.get_dims(), desc.get_data_type(), rank == 3 ? nwc : (rank == 4 ? nhwc : ndhwc)},
          cpu()};
}

memory::data_type data_type(std::string_view name) {
  using enum memory::data_type;
  if (name == "float32") return f32;
  if (name == "float16") return f16;
  if (name == "bfloat16") return bf16;
  return name == "uint8" ? u8 : undef;
}

dnnl::algorithm algorithm_named(std::string_view name) {
  using enum dnnl::algorithm;
  if (name == "nearest") return resampling_nearest;
  if (name == "linear") return resampling_linear;
  if (name == "max") return pooling_max;
  if (name == "average") return pooling_avg_exclude_padding;
  return name == "padded average" ? pooling_avg_include_padding : undef;
}

dnnl::primitive make_primitive(dnnl::algorithm algorithm, const Window* window,
                               const memory::desc& from, const memory::desc& to) {
  const auto inference = dnnl::prop_kind::forward_inference;
  if (window == nullptr) return dnnl::resampling_forward({cpu(), inference, algorithm, from, to});
  const auto axes = static_cast<std::size_t>(from.get_ndims() - 2);
  const auto dims = [axes](Integers values) { return memory::dims(values, values + axes); };
  return dnnl::pooling_forward({cpu(), inference, algorithm, from, to, dims(window->strides),
                                dims(window->kernel), memory::dims(axes, 0),
                                dims(window->pad_begin), dims(window->pad_end)});
}

class Pipeline {
 public:
  void add(const dnnl::primitive& primitive, const memory& from, const memory& to) {
    steps_.push_back({primitive, {{DNNL_ARG_SRC, from}, {DNNL_ARG_DST, to}}});
  }

  void operator()() {
    for (const Step& step : steps_) step.primitive.execute(stream_, step.arguments);
    stream_.wait();
  }

 private:
  struct Step {
    dnnl::primitive primitive;
    std::unordered_map<int, memory> arguments;
  };
  dnnl::stream stream_{cpu()};
  std::vector<Step> steps_;
};

}  // namespace

extern "C" {

void* race_make_floor(const std::byte* input, std::size_t input_size, std::byte* output,
                      std::size_t output_size, std::byte* indices, std::size_t index_size) {
  return new Call(
      respool::bench::Floor({{input, input_size}, {output, output_size}, {indices, index_size}}));
}

// `x` and `y` point to a Tensor each, and `window` to a Window, or to nothing for a resize.
void* race_make_onednn(const char* algorithm, const char* type, const void* x, const void* y,
                       const void* window, bool through_channels_last) try {
  const memory input = wrap(*static_cast<const Tensor*>(x), data_type(type));
  const memory output = wrap(*static_cast<const Tensor*>(y), data_type(type));
  const memory from = through_channels_last ? channels_last_like(input) : input;
  const memory to = through_channels_last ? channels_last_like(output) : output;
  Pipeline pipeline;
  if (through_channels_last) pipeline.add(dnnl::reorder(input, from), input, from);
  pipeline.add(make_primitive(algorithm_named(algorithm), static_cast<const Window*>(window),
                              from.get_desc(), to.get_desc()),
               from, to);
  if (through_channels_last) pipeline.add(dnnl::reorder(to, output), to, output);
  return new Call(std::move(pipeline));
} catch (const dnnl::error&) {
  return nullptr;
}

void race_call(void* call) { (*static_cast<Call*>(call))(); }

void race_free(void* call) { delete static_cast<Call*>(call); }

const dnnl::version_t* race_onednn_version() { return dnnl::version(); }

}  // extern "C"
