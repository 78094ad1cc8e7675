// The worked examples of data/cases.json. They check the library, and the oracle too.
#include <fstream>
#include <nlohmann/json.hpp>

#include "tests/suite.hpp"

namespace respool::test {
namespace {

using Json = nlohmann::json;

// "nan", "inf" and "-inf" are strings.
std::vector<double> numbers(const Json& object, const char* key) {
  std::vector<double> values;
  for (const Json& item : object.value(key, Json::array())) {
    values.push_back(item.is_string() ? std::stod(item.get<std::string>()) : item.get<double>());
  }
  return values;
}

std::vector<std::int64_t> integers(const Json& object, const char* key) {
  const std::vector<double> values = numbers(object, key);
  return {values.begin(), values.end()};
}

template <class T>
void read(const Json& object, const char* key, T& field) {
  if (!object.contains(key)) return;
  if constexpr (std::is_enum_v<T>) {
    const Result<T> parsed = parse<T>(object[key].get<std::string>());
    ASSERT_TRUE(parsed) << parsed.status().message();
    field = *parsed;
  } else if constexpr (std::is_arithmetic_v<T>) {
    field = static_cast<T>(object[key].get<double>());
  } else {
    field = numbers(object, key);
  }
}

Resize read_resize(const Json& attrs) {
  Resize op;
  read(attrs, "sizes", op.sizes);
  read(attrs, "scales", op.scales);
  read(attrs, "axes", op.axes);
  read(attrs, "mode", op.mode);
  read(attrs, "coordinate_transformation_mode", op.coordinate_transformation_mode);
  read(attrs, "nearest_mode", op.nearest_mode);
  read(attrs, "antialias", op.antialias);
  read(attrs, "exclude_outside", op.exclude_outside);
  read(attrs, "cubic_coeff_a", op.cubic_coeff_a);
  read(attrs, "keep_aspect_ratio_policy", op.keep_aspect_ratio_policy);
  read(attrs, "roi", op.roi);
  read(attrs, "extrapolation_value", op.extrapolation_value);
  read(attrs, "convention", op.convention);
  return op;
}

template <class Pool>
Pool read_pool(const Json& attrs) {
  Pool op;
  read(attrs, "kernel_shape", op.kernel_shape);
  read(attrs, "strides", op.strides);
  read(attrs, "pads", op.pads);
  read(attrs, "output_shape", op.output_shape);
  if constexpr (requires { op.dilations; }) {
    read(attrs, "dilations", op.dilations);
    read(attrs, "auto_pad", op.auto_pad);
    read(attrs, "ceil_mode", op.ceil_mode);
  }
  if constexpr (requires { op.storage_order; }) read(attrs, "storage_order", op.storage_order);
  if constexpr (requires { op.count_include_pad; }) {
    read(attrs, "count_include_pad", op.count_include_pad);
  }
  if constexpr (requires { op.p; }) read(attrs, "p", op.p);
  return op;
}

Operator read_operator(const Json& entry) {
  Json attrs = entry["attrs"];
  attrs.update(entry);
  const auto op = entry["op"].get<std::string>();
  if (op == "Resize") return read_resize(attrs);
  if (op == "MaxPool") return read_pool<MaxPool>(attrs);
  if (op == "AveragePool") return read_pool<AveragePool>(attrs);
  if (op == "LpPool") return read_pool<LpPool>(attrs);
  if (op == "MaxUnpool") return read_pool<MaxUnpool>(attrs);
  if (op == "AdaptiveMaxPool") return AdaptiveMaxPool{integers(attrs, "output_size")};
  throw std::runtime_error("cases.json: unknown operator " + op);
}

Tensor read_input(const Json& entry) {
  DataType type{};
  read(entry, "dtype", type);
  Tensor input(type, integers(entry, "shape"));
  if (entry["x"].is_array()) return {type, input.shape, numbers(entry, "x")};
  for (std::int64_t i = 0; i < input.size(); ++i) input.set(i, static_cast<double>(i));
  return input;
}

struct Example {
  std::string id;
  Case call;
  bool refused = false;
  oracle::Answer answer{};
};

Example read_example(const Json& entry, Channels channels) {
  Case call = dense_case(read_operator(entry), read_input(entry), channels);
  call.input_indices = integers(entry, "unpool_indices");
  if (entry.contains("unpool_indices") || entry.contains("indices")) {
    const Layout& like = entry.contains("indices") ? call.layouts.output : call.layouts.input;
    call.layouts.indices = dense(DataType::int64, like.shape, channels);
  }
  Example example{entry["id"].get<std::string>(), call, entry.contains("error")};
  if (example.refused) return example;
  example.answer = {.shape = integers(entry, "y_shape"),
                    .values = numbers(entry, "y"),
                    .slack = call.answer().slack,
                    .indices = integers(entry, "indices")};
  return example;
}

// Each example in both layouts, and also without its indices, which takes other kernels.
std::vector<Example> examples() {
  std::vector<Example> all;
  for (Json entry : Json::parse(std::ifstream(RESPOOL_CASES_FILE))) {
    do {
      all.push_back(read_example(entry, Channels::first));
      all.push_back(read_example(entry, Channels::last));
    } while (entry.erase("indices") > 0);
  }
  EXPECT_FALSE(all.empty());
  return all;
}

TEST(Oracle, AgreesWithTheExamples) {
  for (const auto& [id, call, refused, answer] : examples()) {
    if (refused) {
      EXPECT_THROW(static_cast<void>(call.answer()), oracle::Invalid) << id;
      continue;
    }
    const oracle::Answer own = call.answer();
    Outcome rounded{.output =
                        own.bits ? *own.bits : Tensor(call.input.type, own.shape, own.values)};
    if (call.layouts.indices) rounded.indices = own.indices;
    EXPECT_EQ(wrong_answer(answer, rounded), "") << id;
  }
}

RESPOOL_SUITE_ON_TARGETS(Examples);

TEST_P(Examples, PassInBothLayouts) {
  for (const auto& [id, call, refused, answer] : examples()) {
    if (refused) {
      const Outcome outcome = outcome_of(call);
      EXPECT_EQ(outcome.status.code(), StatusCode::invalid_argument) << id;
      EXPECT_FALSE(outcome.stray_write) << id;
    } else {
      EXPECT_TRUE(keeps_promises(call, id));
      EXPECT_EQ(wrong_answer(answer, outcome_of(call)), "") << id << "\n" << describe(call);
    }
  }
}

}  // namespace
}  // namespace respool::test
