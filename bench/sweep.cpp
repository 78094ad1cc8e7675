#include "sweep.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <utility>
#include <variant>

namespace respool::bench {
namespace {

using std::int64_t;
using std::to_string;

// The batch grows until the larger tensor has this many elements, so that per-call overhead does
// not pass for a cliff.
constexpr int64_t kElements = 100'000;

// One point of the sweep. A resize uses the ratios, and a pool uses the window.
struct Point {
  int64_t channels = 32;
  int64_t height = 36;
  int64_t width = 36;
  double vertical = 1;
  double horizontal = 1;
  int64_t kernel = 3;
  int64_t stride = 2;
  int64_t dilation = 1;
};

struct Subject {
  const char* name;
  Operator op;
  double ratio = 1;  // For the series that do not vary it.
  bool indices = false;
};

int64_t scaled(int64_t extent, double ratio) {
  return std::max<int64_t>(1, std::llround(static_cast<double>(extent) * ratio));
}

template <class Op>
void configure(Op& op, const Point& point) {
  const Dims size{scaled(point.height, point.vertical), scaled(point.width, point.horizontal)};
  if constexpr (requires { op.axes; }) {
    op.sizes = size;
    op.axes = {2, 3};
  } else if constexpr (requires { op.output_size; }) {
    op.output_size = size;
  } else if constexpr (requires { op.dilations; }) {
    const int64_t pad = point.kernel == point.stride ? 0 : (point.kernel - 1) / 2 * point.dilation;
    op.kernel_shape = {point.kernel, point.kernel};
    op.strides = {point.stride, point.stride};
    op.dilations = {point.dilation, point.dilation};
    op.pads = {pad, pad, pad, pad};
  }
}

// Adds series for one subject in one storage.
class Series {
 public:
  Series(const Subject& subject, Storage storage, std::vector<Workload>& workloads)
      : subject_(subject), storage_(storage), workloads_(workloads) {}

  void widths() {
    // Most operators merely copy a plane of one element, which makes it nobody's neighbour.
    add("single/1x1", at_usual_ratio({.height = 1, .width = 1}));
    for (const int64_t width : {2, 3, 5, 7, 8, 13, 16, 17, 31, 33, 64, 127, 257, 1025}) {
      add("width/" + to_string(width),
          at_usual_ratio({.height = width > 64 ? 8 : width, .width = width}));
    }
  }

  void channels() {
    for (const int64_t count : {1, 2, 3, 4, 5, 7, 8, 12, 16, 21, 24, 33, 64, 65, 150}) {
      add("channels/" + to_string(count), at_usual_ratio({.channels = count}));
    }
  }

  void ratios() {
    for (const int64_t percent : {2, 7, 13, 25, 33, 50, 71, 97, 103, 150, 200, 300, 400, 850}) {
      const double ratio = static_cast<double>(percent) / 100;
      const int64_t side = scaled(200, 1 / std::max(1.0, ratio));
      add("percent/" + to_string(percent), {3, side, side, ratio, ratio});
    }
    add("one-axis/rows", {3, 120, 120, subject_.ratio, 1});
    add("one-axis/columns", {3, 120, 120, 1, subject_.ratio});
    add("from-1x1/300x300", {3, 1, 1, 300, 300});
    add("from-2x2/300x300", {3, 2, 2, 150, 150});
  }

  void windows() {
    using Window = std::pair<int64_t, int64_t>;
    for (const auto& [kernel, stride] : std::vector<Window>{{2, 1},
                                                            {3, 1},
                                                            {5, 1},
                                                            {9, 1},
                                                            {17, 1},
                                                            {1, 2},
                                                            {2, 2},
                                                            {3, 2},
                                                            {5, 2},
                                                            {7, 2},
                                                            {3, 3},
                                                            {5, 3},
                                                            {4, 4},
                                                            {5, 5},
                                                            {8, 8},
                                                            {18, 18}}) {
      add("stride" + to_string(stride) + "/kernel" + to_string(kernel),
          {.kernel = kernel, .stride = stride});
    }
    for (const int64_t dilation : {2, 3, 6}) {
      add("dilation/" + to_string(dilation), {.stride = 1, .dilation = dilation});
    }
  }

  void photo() { add("photo/12-megapixels", {3, 3000, 4000, 0.128, 0.128}); }

 private:
  [[nodiscard]] Point at_usual_ratio(Point point) const {
    point.vertical = point.horizontal = subject_.ratio;
    return point;
  }

  void add(const std::string& step, const Point& point) {
    const char* layout = storage_.channels == Channels::first ? "/first/" : "/last/";
    Workload workload{.id = subject_.name + (layout + (name(storage_.type) + ("/" + step))),
                      .op = subject_.op,
                      .input = storage_,
                      .output = storage_};
    if (subject_.indices) workload.layouts.indices = Layout{};
    std::visit([&](auto& op) { configure(op, point); }, workload.op);
    const int64_t elements = scaled(point.channels * point.height * point.width,
                                    std::max(1.0, point.vertical * point.horizontal));
    const int64_t batch = (kElements + elements - 1) / elements;
    workloads_.push_back(with_shape(workload, {batch, point.channels, point.height, point.width}));
  }

  const Subject& subject_;
  Storage storage_;
  std::vector<Workload>& workloads_;
};

void add_series(const Subject& subject, Storage storage, std::vector<Workload>& workloads) {
  Series series(subject, storage, workloads);
  series.widths();
  if (storage.channels == Channels::last) series.channels();
  if (subject.ratio != 1) {
    series.ratios();
  } else if (std::holds_alternative<MaxPool>(subject.op) ||
             std::holds_alternative<AveragePool>(subject.op)) {
    series.windows();
  }
  if (subject.ratio < 1 && storage.type == DataType::uint8 && storage.channels == Channels::last) {
    series.photo();
  }
}

}  // namespace

std::vector<Workload> sweep_workloads() {
  const std::vector<Subject> subjects{
      {"nearest", Resize{}, 2},
      {"linear", Resize{.mode = ResizeMode::linear}, 2},
      {"cubic", Resize{.mode = ResizeMode::cubic}, 0.7},
      {"antialias", Resize{.mode = ResizeMode::linear, .antialias = true}, 0.4},
      {"adaptive", AdaptiveAveragePool{}, 0.3},
      {"max", MaxPool{}},
      {"argmax", MaxPool{}, 1, true},
      {"average", AveragePool{}},
      {"global", GlobalAveragePool{}},
      {"global-max", GlobalMaxPool{}},
  };
  std::vector<Workload> workloads;
  for (const Subject& subject : subjects) {
    for (const Channels channels : {Channels::first, Channels::last}) {
      for (const DataType type : {DataType::float32, DataType::float16, DataType::uint8}) {
        add_series(subject, {type, channels}, workloads);
      }
    }
  }
  return workloads;
}

}  // namespace respool::bench
