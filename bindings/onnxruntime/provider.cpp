// The plugin's entry points. ONNX Runtime asks the library for a Factory, the Factory for one
// Provider per session, and the Provider for the nodes that it takes and for their kernels.
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "claims.hpp"
#include "host.hpp"
#include "kernel.hpp"
#include "respool/plan.hpp"

namespace respool::ort {
namespace {

// Where ONNX Runtime files the provider option "claim".
constexpr const char* kClaimKey = "ep.respoolexecutionprovider.claim";

Claim read_claim(const OrtSessionOptions* options) {
  const std::string text =
      Ort::ConstSessionOptions(options).GetConfigEntryOrDefault(kClaimKey, "faster");
  if (text != "faster" && text != "all") {
    check({StatusCode::invalid_argument, "claim is '" + text + "'; expected 'faster' or 'all'"});
  }
  return text == "all" ? Claim::all : Claim::faster;
}

class Provider : public OrtEp {
 public:
  explicit Provider(Claim claim) : OrtEp{}, claim_(claim), kernels_(make_kernel_registry()) {
    ort_version_supported = ORT_API_VERSION;
    GetName = [](const OrtEp*) noexcept { return kProviderName; };
    GetCapability = [](OrtEp* self, const OrtGraph* graph, OrtEpGraphSupportInfo* info) noexcept {
      return guarded([&] { static_cast<Provider*>(self)->claim(Ort::ConstGraph(graph), info); });
    };
    GetKernelRegistry = [](OrtEp* self, const OrtKernelRegistry** out) noexcept {
      return guarded([&] { *out = static_cast<Provider*>(self)->kernels_; });
    };
  }

 private:
  void claim(Ort::ConstGraph graph, OrtEpGraphSupportInfo* info) const {
    const OrtEpApi& api = Ort::GetEpApi();
    for (const Ort::ConstNode& node : graph.GetNodes()) {
      const std::string owner = node.GetEpName();
      if (!owner.empty() && owner != kProviderName) continue;
      const OrtKernelDef* kernel = nullptr;
      Ort::ThrowOnError(api.EpGraphSupportInfo_LookUpKernel(info, node, &kernel));
      if (kernel != nullptr && should_claim(node, claim_)) {
        Ort::ThrowOnError(api.EpGraphSupportInfo_AddSingleNode(info, node));
      }
    }
  }

  Claim claim_;
  Ort::KernelRegistry kernels_;
};

// Offers one device, the first CPU.
OrtStatus* offer_cpu(OrtEpFactory* factory, const OrtHardwareDevice* const* hardware,
                     std::size_t count, OrtEpDevice** offers, std::size_t capacity,
                     std::size_t* offered) noexcept {
  *offered = 0;
  for (const OrtHardwareDevice* device : std::span(hardware, count)) {
    if (capacity == 0 || Ort::ConstHardwareDevice(device).Type() != OrtHardwareDeviceType_CPU) {
      continue;
    }
    *offered = 1;
    return Ort::GetEpApi().CreateEpDevice(factory, device, nullptr, nullptr, offers);
  }
  return nullptr;
}

OrtStatus* create_provider(OrtEpFactory* /*factory*/, const OrtHardwareDevice* const* /*hardware*/,
                           const OrtKeyValuePairs* const* /*metadata*/, std::size_t /*count*/,
                           const OrtSessionOptions* options, const OrtLogger* /*logger*/,
                           OrtEp** out) noexcept {
  return guarded([&] { *out = std::make_unique<Provider>(read_claim(options)).release(); });
}

struct Factory : OrtEpFactory {
  Factory() : OrtEpFactory{} {
    ort_version_supported = ORT_API_VERSION;
    GetName = [](const OrtEpFactory*) noexcept { return kProviderName; };
    GetVendor = [](const OrtEpFactory*) noexcept { return "respool"; };
    GetVendorId = [](const OrtEpFactory*) noexcept { return std::uint32_t{0}; };
    GetVersion = [](const OrtEpFactory*) noexcept { return version(); };
    GetSupportedDevices = offer_cpu;
    CreateEp = create_provider;
    ReleaseEp = [](OrtEpFactory*, OrtEp* ep) noexcept { delete static_cast<Provider*>(ep); };

    // Tensors stay in the session's memory: there is no allocator, copy or stream to offer.
    CreateAllocator = [](OrtEpFactory*, const OrtMemoryInfo*, const OrtKeyValuePairs*,
                         OrtAllocator** out) noexcept { return guarded([&] { *out = nullptr; }); };
    ReleaseAllocator = [](OrtEpFactory*, OrtAllocator*) noexcept {};
    CreateDataTransfer = [](OrtEpFactory*, OrtDataTransferImpl** out) noexcept {
      return guarded([&] { *out = nullptr; });
    };
    IsStreamAware = [](const OrtEpFactory*) noexcept { return false; };
  }
};

}  // namespace
}  // namespace respool::ort

extern "C" OrtStatus* CreateEpFactories(const char* /*registration_name*/, const OrtApiBase* host,
                                        const OrtLogger* /*logger*/, OrtEpFactory** factories,
                                        std::size_t capacity, std::size_t* count) noexcept {
  const OrtApi* api = host->GetApi(ORT_API_VERSION);
  if (api == nullptr) {
    const std::string message =
        "respool: the plugin needs ONNX Runtime 1." + std::to_string(ORT_API_VERSION) + " or later";
    return host->GetApi(1)->CreateStatus(ORT_FAIL, message.c_str());
  }
  Ort::InitApi(api);
  return respool::ort::guarded([&] {
    *count = 0;
    if (capacity > 0) factories[(*count)++] = std::make_unique<respool::ort::Factory>().release();
  });
}

extern "C" OrtStatus* ReleaseEpFactory(OrtEpFactory* factory) noexcept {
  delete static_cast<respool::ort::Factory*>(factory);
  return nullptr;
}
