// ONNX Runtime's C++ wrappers, and the two crossings between their exceptions and status values.
#pragma once

// The function table comes from the host that loads the plugin, not from the linker.
#define ORT_API_MANUAL_INIT
#include <onnxruntime_cxx_api.h>

#include <exception>
#include <string>
#include <utility>

#include "respool/status.hpp"

namespace respool::ort {

inline constexpr const char* kProviderName = "RespoolExecutionProvider";
// Where ONNX Runtime moves a node that it has made channels-last for a provider.
inline constexpr const char* kChannelsLastDomain = "com.ms.internal.nhwc";

// Throws a failure of respool's. Never as ORT_EP_FAIL, on which Python sessions switch provider.
inline void check(const Status& status) {
  if (status.ok()) return;
  const bool invalid = status.code() == StatusCode::invalid_argument;
  throw Ort::Exception(std::string("respool: ") + status.message(),
                       invalid ? ORT_INVALID_ARGUMENT : ORT_FAIL);
}

template <class T>
T value_of(Result<T> result) {
  check(result.status());
  return *std::move(result);
}

// Runs the body of a callback, which may not throw into the host.
template <class Body>
OrtStatus* guarded(const Body& body) noexcept {
  try {
    body();
    return nullptr;
  } catch (const Ort::Exception& error) {
    return Ort::Status(error).release();
  } catch (const std::exception& error) {
    return Ort::Status(error).release();
  }
}

}  // namespace respool::ort
