// Runs a MaxPool plan on the host's own threads, as a framework with its own pool would.
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <numeric>
#include <respool/respool.hpp>
#include <thread>
#include <vector>

namespace {

constexpr std::int64_t kChannels = 32;
constexpr std::int64_t kSide = 128;
constexpr std::int64_t kHalf = kSide / 2;

// Each worker has its own scratch, and takes the next task until none is left.
bool run_on_threads(const respool::Plan& plan, const respool::Buffers& buffers, int threads) {
  std::atomic<std::size_t> next_task = 0;
  std::atomic<bool> ok = true;
  const auto work = [&] {
    std::vector<std::byte> scratch(plan.scratch_size());
    for (std::size_t task = next_task++; task < plan.task_count(); task = next_task++) {
      if (const respool::Status status = plan.run_task(task, buffers, scratch); !status) {
        std::fprintf(stderr, "%s\n", status.message());
        ok = false;
      }
    }
  };
  std::vector<std::thread> workers(threads);
  for (std::thread& worker : workers) worker = std::thread(work);
  for (std::thread& worker : workers) worker.join();
  return ok;
}

// The input counts upwards, so the maximum of each window is its last element.
bool is_right(const std::vector<float>& input, const std::vector<float>& output) {
  for (std::int64_t row = 0; row < kChannels * kHalf; ++row) {
    for (std::int64_t x = 0; x < kHalf; ++x) {
      if (output[row * kHalf + x] != input[(2 * row + 1) * kSide + 2 * x + 1]) return false;
    }
  }
  return true;
}

}  // namespace

int main() {
  std::vector<float> input(kChannels * kSide * kSide);
  std::vector<float> output(kChannels * kHalf * kHalf);
  std::iota(input.begin(), input.end(), 0.0F);

  const auto plan =
      respool::Plan::create(respool::MaxPool{.kernel_shape = {2, 2}, .strides = {2, 2}},
                            {.input = {.shape = {1, kChannels, kSide, kSide}},
                             .output = {.shape = {1, kChannels, kHalf, kHalf}}});
  if (!plan) {
    std::fprintf(stderr, "%s\n", plan.status().message());
    return 1;
  }
  std::printf("%zu tasks; %s\n", plan->task_count(), plan->description());
  const bool ran = run_on_threads(*plan, {.input = input.data(), .output = output.data()}, 4);
  return ran && is_right(input, output) ? 0 : 1;
}
