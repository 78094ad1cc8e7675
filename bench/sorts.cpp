#include "sorts.hpp"

#include <array>
#include <cmath>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <variant>

namespace respool::bench {
namespace {

constexpr int kRandomLayers = 600;
constexpr std::int64_t kMostPictureChannels = 4;
// Windows of this length and more are one sort.
constexpr std::int64_t kLongWindow = 9;

const char* change_of_size(const Layouts& layouts) {
  const std::size_t last = layouts.input.shape.size() - 1;
  const std::int64_t from = layouts.input.shape[last];
  const std::int64_t to = layouts.output.shape[last];
  if (to == 2 * from) return "doubled";
  if (2 * to == from) return "halved";
  if (to > from) return "enlarged";
  return 3 * to > from ? "shrunk" : "much shrunk";
}

std::string resize_sort(const Resize& op, const Layouts& layouts) {
  std::string sort = op.channel_scale.empty() ? "" : "fused ";
  if (op.convention != Convention::frameworks) sort += std::string(name(op.convention)) + " ";
  return sort + (op.antialias ? "antialiased " : "") + name(op.mode) + " " +
         change_of_size(layouts);
}

template <class Op, class... Others>
constexpr bool kIsAmong = (std::is_same_v<Op, Others> || ...);

template <class Op>
std::string pool_sort(const Op& op) {
  const std::string fold = kIsAmong<Op, MaxPool, GlobalMaxPool, AdaptiveMaxPool> ? "max"
                           : kIsAmong<Op, LpPool, GlobalLpPool>                  ? "lp"
                                                                                 : "average";
  if constexpr (requires { op.kernel_shape; }) {
    const std::int64_t kernel = op.kernel_shape[0];
    return fold + " " + (kernel < kLongWindow ? std::to_string(kernel) : "long") + "/" +
           std::to_string(op.strides.empty() ? 1 : op.strides[0]);
  } else {
    return (requires { op.output_size; } ? "adaptive " : "global ") + fold;
  }
}

std::string layout_sort(const Workload& workload) {
  const Layout& input = workload.layouts.input;
  const std::int64_t channels = input.shape[1];
  const bool is_picture = channels <= kMostPictureChannels;
  if (workload.input.channels == Channels::first) return is_picture ? "planar picture" : "planar";
  if (!is_picture) return "channels-last";
  const bool has_gaps = input.strides[input.shape.size() - 1] > channels;
  return std::to_string(channels) + "-channel" + (has_gaps ? " view" : "");
}

Workload named_by_sort(const Workload& unshaped, const Dims& shape) {
  Workload workload = with_shape(unshaped, shape);
  workload.id = sort_of(workload) + "/" + std::to_string(shape[shape.size() - 1]);
  return workload;
}

// Two sizes of picture, each halved, doubled, and resized by five other ratios.
void add_pictures(Workload workload, std::int64_t channels, std::vector<Workload>& workloads) {
  for (const auto& [height, width] : {std::pair{376, 500}, std::pair{720, 1280}}) {
    for (const double ratio : {0.12, 0.18, 0.3, 0.5, 0.7, 1.3, 2.0}) {
      std::get<Resize>(workload.op).sizes = {1, channels, std::llround(height * ratio),
                                             std::llround(width * ratio)};
      workloads.push_back(named_by_sort(workload, {1, channels, height, width}));
    }
  }
}

void add_plain_pictures(std::vector<Workload>& workloads) {
  using enum ResizeMode;
  const auto add = [&](const Resize& op, DataType type) {
    for (const std::int64_t channels : {1, 3, 4}) {
      const Storage storage{type, channels == 1 ? Channels::first : Channels::last};
      add_pictures({.op = op, .input = storage, .output = storage}, channels, workloads);
    }
  };
  for (const DataType type : {DataType::uint8, DataType::uint16, DataType::float32}) {
    for (const ResizeMode mode : {nearest, linear, cubic}) add({.mode = mode}, type);
  }
  add({.mode = lanczos}, DataType::float32);
  add({.mode = linear, .antialias = true}, DataType::uint8);
  add({.mode = linear, .convention = Convention::opencv}, DataType::uint8);
  add({.mode = cubic, .convention = Convention::pillow, .alpha = false}, DataType::uint8);
}

// RGBA that is weighed by its alpha, RGB that is normalised into planes, a plane of bytes to floats
// as in a video frame, and RGB as a view of RGBA.
void add_special_pictures(std::vector<Workload>& workloads) {
  static constexpr std::array<float, 3> kScales{0.0171F, 0.0175F, 0.0174F};
  const Storage bytes{DataType::uint8, Channels::last};
  const Resize weighed{.mode = ResizeMode::linear, .convention = Convention::pillow, .alpha = true};
  add_pictures({.op = weighed, .input = bytes, .output = bytes}, 4, workloads);
  for (const ResizeMode mode : {ResizeMode::linear, ResizeMode::cubic}) {
    add_pictures({.op = Resize{.mode = mode, .channel_scale = kScales}, .input = bytes}, 3,
                 workloads);
  }
  add_pictures({.op = Resize{.mode = ResizeMode::linear}, .input = {DataType::uint8}}, 1,
               workloads);
  std::vector<Workload> views;
  add_pictures({.op = Resize{.mode = ResizeMode::linear}, .input = bytes, .output = bytes}, 3,
               views);
  for (Workload& view : views) {
    for (const std::size_t axis : {0, 2, 3}) {
      view.layouts.input.strides[axis] = view.layouts.input.strides[axis] / 3 * 4;
    }
    view.id += "/view";
    workloads.push_back(std::move(view));
  }
}

void add_rarer_pools(std::vector<Workload>& workloads) {
  for (const Channels channels : {Channels::first, Channels::last}) {
    const auto add = [&](const Operator& op, DataType type, const Dims& shape, bool indices) {
      Workload workload{.op = op, .input = {type, channels}, .output = {type, channels}};
      if (indices) workload.layouts.indices = Layout{};
      workloads.push_back(named_by_sort(workload, shape));
    };
    for (const std::int64_t side : {28, 75}) {
      const Dims features{1, 64, side, side};
      add(MaxPool{.kernel_shape = {2, 2}, .strides = {2, 2}}, DataType::float32, features, true);
      add(MaxPool{.kernel_shape = {3, 3}, .strides = {2, 2}}, DataType::float32, features, true);
      add(GlobalMaxPool{}, DataType::float32, features, true);
      add(MaxPool{.kernel_shape = {9, 9}}, DataType::float32, features, false);
      add(MaxPool{.kernel_shape = {5}}, DataType::float32, {1, 64, side * side}, false);
      add(AveragePool{.kernel_shape = {31, 31}}, DataType::uint8, {1, 3, 9 * side, 12 * side},
          false);
    }
  }
}

}  // namespace

std::string sort_of(const Workload& workload) {
  const Layouts& layouts = workload.layouts;
  const auto* resize = std::get_if<Resize>(&workload.op);
  std::string sort = resize != nullptr
                         ? resize_sort(*resize, layouts)
                         : std::visit([](const auto& op) { return pool_sort(op); }, workload.op);
  if (layouts.indices) sort += " with indices";
  const std::size_t spatial = layouts.input.shape.size() - 2;
  if (spatial != 2) sort = std::to_string(spatial) + "-D " + sort;
  return sort + ", " + layout_sort(workload) + " " + name(layouts.input.type);
}

std::vector<Workload> workloads_of_many_sorts() {
  std::vector<Workload> workloads = all_workloads();
  for (Workload& layer : random_workloads(kRandomLayers, 0)) workloads.push_back(std::move(layer));
  add_plain_pictures(workloads);
  add_special_pictures(workloads);
  add_rarer_pools(workloads);
  return workloads;
}

}  // namespace respool::bench
