// runner MODEL TEMPORARY_BYTES
// Runs a model of one float32 input on a ramp, with so much temporary memory. It prints how many
// calls respool computed, and then the first output.
#include <executorch/extension/data_loader/file_data_loader.h>
#include <executorch/extension/module/module.h>
#include <executorch/extension/tensor/tensor.h>

#include <cstdint>
#include <iostream>
#include <memory>
#include <numeric>
#include <span>
#include <string>
#include <vector>

extern "C" std::uint64_t respool_executorch_calls();

int main(int argc, char** argv) {
  using executorch::extension::Module;
  if (argc != 3) return 2;
  std::vector<std::uint8_t> temporary(std::stoul(argv[2]));
  Module model(
      std::make_unique<executorch::extension::FileDataLoader>(
          std::move(executorch::extension::FileDataLoader::from(argv[1]).get())),
      nullptr,
      std::make_unique<executorch::runtime::MemoryAllocator>(temporary.size(), temporary.data()));

  const auto sizes = model.method_meta("forward")->input_tensor_meta(0)->sizes();
  const auto input = executorch::extension::empty({sizes.begin(), sizes.end()});
  std::iota(input->mutable_data_ptr<float>(), input->mutable_data_ptr<float>() + input->numel(),
            0.0F);
  const auto outputs = model.forward(input);
  if (!outputs.ok()) return 1;

  std::cout << respool_executorch_calls() << '\n';
  const auto& output = outputs->front().toTensor();
  for (const float value : std::span(output.const_data_ptr<float>(), output.numel())) {
    std::cout << value << '\n';
  }
}
