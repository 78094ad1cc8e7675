// A Workload is one row of the benchmark: an operator and the dense layouts that it runs on.
// These functions throw std::runtime_error for a row that respool refuses. The lists skip the
// rows of an operator that the build leaves out.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "respool/respool.hpp"

namespace respool::bench {

enum class Channels { first, last };

struct Storage {
  DataType type = DataType::float32;
  Channels channels = Channels::first;
};

struct Workload {
  std::string id{};
  Operator op{};
  Layouts layouts{};
  Storage input{};
  Storage output{};
  // Owns what a fused resize's `channel_scale` and `channel_bias` point to.
  std::shared_ptr<const std::vector<float>> channel_values{};
};

// Sets the layouts for an input of this shape. An index tensor is kept if there is one.
Workload with_shape(Workload workload, const Dims& shape);

// One row, as JSON.
Workload parse_workload(const std::string& row);

// workloads.json: layers of real models.
std::vector<Workload> model_workloads();
// extra_workloads.json: blocked channels, adaptive, Lp and quantised pooling, fused preprocessing.
std::vector<Workload> extra_workloads();
std::vector<Workload> all_workloads();
// The rows that random_layers.py prints, which takes python3 on PATH.
std::vector<Workload> random_workloads(int count, int seed);

}  // namespace respool::bench
