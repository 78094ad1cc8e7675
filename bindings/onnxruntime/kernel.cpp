#include "kernel.hpp"

#include <memory>

#include "computation.hpp"

namespace respool::ort {
namespace {

struct Kernel : OrtKernelImpl {
  explicit Kernel(const Node& node) : OrtKernelImpl{}, computation(node) {
    ort_version_supported = ORT_API_VERSION;
    Compute = [](OrtKernelImpl* self, OrtKernelContext* context) noexcept {
      return guarded(
          [&] { static_cast<Kernel*>(self)->computation.compute(Ort::KernelContext(context)); });
    };
    Release = [](OrtKernelImpl* self) noexcept { delete static_cast<Kernel*>(self); };
  }

  Computation computation;
};

struct FusedKernel : OrtNodeComputeInfo {
  explicit FusedKernel(const Node& node) : OrtNodeComputeInfo{}, computation(node) {
    ort_version_supported = ORT_API_VERSION;
    CreateState = [](OrtNodeComputeInfo* self, OrtNodeComputeContext*, void** state) noexcept {
      return guarded([&] { *state = &static_cast<FusedKernel*>(self)->computation; });
    };
    Compute = [](OrtNodeComputeInfo*, void* state, OrtKernelContext* context) noexcept {
      return guarded(
          [&] { static_cast<Computation*>(state)->compute(Ort::KernelContext(context)); });
    };
    ReleaseState = [](OrtNodeComputeInfo*, void*) noexcept {};
  }

  Computation computation;
};

OrtStatus* create_kernel(void* /*state*/, const OrtKernelInfo* info, OrtKernelImpl** out) noexcept {
  return guarded(
      [&] { *out = std::make_unique<Kernel>(read_node(Ort::ConstKernelInfo(info))).release(); });
}

// Element types are checked when a node is claimed.
void add_kernel(Ort::KernelRegistry& registry, const char* domain, const char* type, int version) {
  const Ort::KernelDef definition = Ort::KernelDefBuilder()
                                        .SetOperatorType(type)
                                        .SetDomain(domain)
                                        .SetSinceVersion(version, version)
                                        .SetExecutionProvider(kProviderName)
                                        .Build();
  Ort::ThrowOnError(registry.AddKernel(definition, create_kernel, nullptr));
}

}  // namespace

Ort::KernelRegistry make_kernel_registry() {
  Ort::KernelRegistry registry;
  for (const Definition& known : known_operators()) {
    // One at a time: an open range matches only its first version, and a version that is not
    // listed may mean something new.
    for (const int version : known.versions) {
      add_kernel(registry, known.domain, known.type, version);
      if (known.may_be_channels_last)
        add_kernel(registry, kChannelsLastDomain, known.type, version);
    }
  }
  return registry;
}

OrtNodeComputeInfo* make_fused_kernel(const Node& node) {
  return std::make_unique<FusedKernel>(node).release();
}

void release_fused_kernel(OrtNodeComputeInfo* kernel) { delete static_cast<FusedKernel*>(kernel); }

}  // namespace respool::ort
