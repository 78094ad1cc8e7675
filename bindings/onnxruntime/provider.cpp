// The plugin's entry points. ONNX Runtime asks the library for a Factory, the Factory for one
// Provider per session, and the Provider for the nodes that it takes and for their kernels.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "claims.hpp"
#include "fusion.hpp"
#include "host.hpp"
#include "kernel.hpp"
#include "labels.hpp"
#include "quantized.hpp"
#include "respool/plan.hpp"

namespace respool::ort {
namespace {

#if defined(__x86_64__) || defined(_M_X64)
constexpr const char* kKeepsInt8ByDefault = "0";
#else
constexpr const char* kKeepsInt8ByDefault = "1";
#endif

// Whether a provider option has the `other` of its two values.
bool chooses(Ort::ConstSessionOptions options, const std::string& name, const std::string& usual,
             const std::string& other) {
  const std::string key = "ep.respoolexecutionprovider." + name;
  const std::string text = options.GetConfigEntryOrDefault(key.c_str(), usual);
  if (text != usual && text != other) {
    check({StatusCode::invalid_argument,
           name + " is '" + text + "'; expected '" + usual + "' or '" + other + "'"});
  }
  return text == other;
}

Policy read_policy(Ort::ConstSessionOptions options) {
  // ModelCompiler sets this too. The model that is saved must load without the plugin.
  const bool saves_model = options.GetConfigEntryOrDefault("ep.context_enable", "0") == "1";
  return {.claim = chooses(options, "claim", "faster", "all") ? Claim::all : Claim::faster,
          .rewrites = !chooses(options, "rewrite", "1", "0") && !saves_model,
          .keeps_int8 = options.GetConfigEntryOrDefault("session.qdqisint8allowed",
                                                        kKeepsInt8ByDefault) == "1"};
}

void fuse(OrtEpGraphSupportInfo* info, std::initializer_list<const OrtNode*> nodes) {
  Ort::ThrowOnError(Ort::GetEpApi().EpGraphSupportInfo_AddNodesToFuse(info, nodes.begin(),
                                                                      nodes.size(), nullptr));
}

class Provider : public OrtEp {
 public:
  explicit Provider(const Policy& policy)
      : OrtEp{}, policy_(policy), kernels_(make_kernel_registry()) {
    ort_version_supported = ORT_API_VERSION;
    GetName = [](const OrtEp*) noexcept { return kProviderName; };
    GetCapability = [](OrtEp* self, const OrtGraph* graph, OrtEpGraphSupportInfo* info) noexcept {
      return guarded([&] { static_cast<Provider*>(self)->claim(Ort::ConstGraph(graph), info); });
    };
    GetPreferredDataLayout = [](OrtEp* self, OrtEpDataLayout* layout) noexcept {
      return guarded([&] {
        *layout = static_cast<Provider*>(self)->asks_for_channels_last_ ? OrtEpDataLayout_NHWC
                                                                        : OrtEpDataLayout_NCHW;
      });
    };
    GetKernelRegistry = [](OrtEp* self, const OrtKernelRegistry** out) noexcept {
      return guarded([&] { *out = static_cast<Provider*>(self)->kernels_; });
    };
    Compile = [](OrtEp*, const OrtGraph** graphs, const OrtNode** fused, std::size_t count,
                 OrtNodeComputeInfo** kernels, OrtNode**) noexcept {
      return guarded([&] {
        for (std::size_t i = 0; i < count; ++i) {
          const Ort::ConstGraph graph(graphs[i]);
          const auto read_fused = graph.GetNodes().size() == 3 ? read_trio : read_labelled_resize;
          kernels[i] = make_fused_kernel(read_fused(graph, Ort::ConstNode(fused[i])));
        }
      });
    };
    ReleaseNodeComputeInfos = [](OrtEp*, OrtNodeComputeInfo** kernels, std::size_t count) noexcept {
      std::for_each_n(kernels, count, release_fused_kernel);
    };
  }

 private:
  // ONNX Runtime makes all of a provider's claims channels-last or none, and then asks for its
  // claims again. So the first answer has only the nodes that want that order, if there are any.
  void claim(Ort::ConstGraph graph, OrtEpGraphSupportInfo* info) {
    const OrtEpApi& api = Ort::GetEpApi();
    std::vector<std::pair<Ort::ConstNode, Verdict>> claimed;
    bool is_second_answer = false;
    bool wants_channels_last = false;
    for (const Ort::ConstNode& node : graph.GetNodes()) {
      const std::string owner = node.GetEpName();
      if (!owner.empty() && owner != kProviderName) continue;
      const OrtKernelDef* kernel = nullptr;
      Ort::ThrowOnError(api.EpGraphSupportInfo_LookUpKernel(info, node, &kernel));
      const Verdict verdict = kernel != nullptr ? judge(node, policy_) : Verdict{};
      if (verdict.claims) claimed.emplace_back(node, verdict);
      is_second_answer |= !owner.empty() || node.GetDomain() == kChannelsLastDomain;
      wants_channels_last |= verdict.wants_channels_last;
    }
    asks_for_channels_last_ = wants_channels_last && !is_second_answer;
    for (const auto& [node, verdict] : claimed) {
      if (asks_for_channels_last_ && !verdict.wants_channels_last) continue;
      if (verdict.fuses_trio && !asks_for_channels_last_) {
        const Trio trio = trio_around(node).value();
        fuse(info, {trio.dequantizer, trio.middle, trio.quantizer});
      } else if (verdict.fuses_labels) {
        fuse(info, {node, only_reader(node)});
      } else {
        Ort::ThrowOnError(api.EpGraphSupportInfo_AddSingleNode(info, node));
      }
    }
  }

  Policy policy_;
  Ort::KernelRegistry kernels_;
  bool asks_for_channels_last_ = false;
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
  return guarded([&] {
    *out = std::make_unique<Provider>(read_policy(Ort::ConstSessionOptions(options))).release();
  });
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
