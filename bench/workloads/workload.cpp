#include "workloads/workload.hpp"

#include <cstdint>
#include <cstdio>
#include <fstream>
#include <nlohmann/json.hpp>
#include <optional>
#include <span>
#include <stdexcept>
#include <utility>

namespace respool::bench {
namespace {

using nlohmann::json;

template <class T>
T checked(Result<T> result, const std::string& context) {
  if (!result) throw std::runtime_error(context + ": " + result.status().message());
  return *std::move(result);
}

Dims dims(const json& object, const char* key) {
  return object.value(key, std::vector<std::int64_t>{});
}

bool flag(const json& object, const char* key) { return object.value(key, 0) != 0; }

template <class Enum>
Enum named(const json& object, const char* key, Enum fallback) {
  return checked(parse<Enum>(object.value(key, name(fallback))), key);
}

Channels channels(const std::string& layout) {
  if (layout == "first") return Channels::first;
  if (layout == "last") return Channels::last;
  throw std::runtime_error("layout is " + layout + "; it must be first or last");
}

Resize resize(const json& row) {
  const json& attrs = row.at("attrs");
  Resize op{.sizes = dims(row, "sizes")};
  op.mode = named(attrs, "mode", op.mode);
  op.coordinate_transformation_mode =
      named(attrs, "coordinate_transformation_mode", op.coordinate_transformation_mode);
  op.nearest_mode = named(attrs, "nearest_mode", op.nearest_mode);
  op.antialias = flag(attrs, "antialias");
  op.exclude_outside = flag(attrs, "exclude_outside");
  op.cubic_coeff_a = attrs.value("cubic_coeff_a", op.cubic_coeff_a);
  return op;
}

template <class Pool>
Pool windowed(const json& attrs) {
  return {.kernel_shape = dims(attrs, "kernel_shape"),
          .strides = dims(attrs, "strides"),
          .pads = dims(attrs, "pads"),
          .dilations = dims(attrs, "dilations"),
          .ceil_mode = flag(attrs, "ceil_mode")};
}

std::optional<Quantization> quantization(const json& attrs) {
  if (!attrs.contains("x_scale")) return std::nullopt;
  return Quantization{attrs.at("x_scale"), attrs.at("x_zero_point"), attrs.at("y_scale"),
                      attrs.at("y_zero_point")};
}

AveragePool average_pool(const json& attrs) {
  auto op = windowed<AveragePool>(attrs);
  op.count_include_pad = flag(attrs, "count_include_pad");
  op.quantization = quantization(attrs);
  return op;
}

LpPool lp_pool(const json& attrs) {
  auto op = windowed<LpPool>(attrs);
  op.p = attrs.value("p", op.p);
  return op;
}

Operator read_operator(const json& row) {
  const std::string op = row.at("op");
  const json& attrs = row.at("attrs");
  if (op == "Resize") return resize(row);
  if (op == "MaxPool") return windowed<MaxPool>(attrs);
  if (op == "AveragePool") return average_pool(attrs);
  if (op == "LpPool") return lp_pool(attrs);
  if (op == "GlobalMaxPool") return GlobalMaxPool{};
  if (op == "GlobalAveragePool") return GlobalAveragePool{quantization(attrs)};
  if (op == "GlobalLpPool") return GlobalLpPool{attrs.value("p", 2.0)};
  if (op == "AdaptiveMaxPool") return AdaptiveMaxPool{dims(attrs, "output_size")};
  if (op == "AdaptiveAveragePool") {
    return AdaptiveAveragePool{dims(attrs, "output_size"), quantization(attrs)};
  }
  throw std::runtime_error("op is " + op + ", which the benchmark does not know");
}

void attach_channel_values(const json& attrs, Workload& workload) {
  std::vector<float> values = attrs.at("channel_scale");
  const std::size_t scales = values.size();
  for (const float bias : attrs.at("channel_bias")) values.push_back(bias);
  workload.channel_values = std::make_shared<const std::vector<float>>(std::move(values));
  auto& op = std::get<Resize>(workload.op);
  op.channel_scale = std::span(*workload.channel_values).first(scales);
  op.channel_bias = std::span(*workload.channel_values).subspan(scales);
}

// All but the layouts' shapes and strides.
Workload read_row(const json& row) {
  const std::string layout = row.at("layout");
  const DataType type = named(row, "dtype", DataType::float32);
  Workload workload{
      .id = row.at("id"),
      .op = read_operator(row),
      .input = {type, channels(layout)},
      .output = {named(row, "out_dtype", type), channels(row.value("out_layout", layout))}};
  if (row.value("indices", false)) workload.layouts.indices = Layout{};
  if (row.at("attrs").contains("channel_scale")) attach_channel_values(row.at("attrs"), workload);
  return workload;
}

bool is_left_out(const Operator& op) {
  const std::string refusal = output_shape(op, {}).status().message();
  return refusal.find("RESPOOL_OPERATORS") != std::string::npos;
}

std::vector<Workload> read_rows(const json& rows) {
  std::vector<Workload> workloads;
  for (const json& row : rows) {
    const Workload workload = read_row(row);
    if (!is_left_out(workload.op)) workloads.push_back(with_shape(workload, dims(row, "shape")));
  }
  return workloads;
}

std::vector<Workload> read_file(const std::string& name) {
  const std::string path = RESPOOL_BENCH_FOLDER "/" + name;
  std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot open " + path);
  return read_rows(json::parse(file));
}

Layout dense(Storage storage, const Dims& shape) {
  if (storage.channels == Channels::last) return channels_last(storage.type, shape);
  Dims strides = shape;
  std::int64_t stride = 1;
  for (std::size_t axis = shape.size(); axis-- > 0; stride *= shape[axis]) strides[axis] = stride;
  return {storage.type, shape, strides};
}

}  // namespace

Workload with_shape(Workload workload, const Dims& shape) {
  const Dims result = checked(output_shape(workload.op, shape), workload.id);
  workload.layouts.input = dense(workload.input, shape);
  workload.layouts.output = dense(workload.output, result);
  if (workload.layouts.indices) {
    workload.layouts.indices = dense({DataType::int64, workload.output.channels}, result);
  }
  return workload;
}

Workload parse_workload(const std::string& row) {
  const json parsed = json::parse(row);
  return with_shape(read_row(parsed), dims(parsed, "shape"));
}

std::vector<Workload> model_workloads() { return read_file("workloads.json"); }

std::vector<Workload> extra_workloads() { return read_file("extra_workloads.json"); }

std::vector<Workload> all_workloads() {
  std::vector<Workload> workloads = model_workloads();
  for (Workload& extra : extra_workloads()) workloads.push_back(std::move(extra));
  return workloads;
}

std::vector<Workload> random_workloads(int count, int seed) {
  const std::string command = "python3 '" RESPOOL_BENCH_FOLDER "/random_layers.py' " +
                              std::to_string(count) + " " + std::to_string(seed);
  // NOLINTNEXTLINE(bugprone-command-processor): the command holds a fixed path and two numbers.
  std::FILE* output = popen(command.c_str(), "r");
  if (output == nullptr) throw std::runtime_error("cannot start " + command);
  const json rows = json::parse(output, nullptr, /*allow_exceptions=*/false);
  if (pclose(output) != 0 || !rows.is_array()) throw std::runtime_error(command + " failed");
  return read_rows(rows);
}

}  // namespace respool::bench
