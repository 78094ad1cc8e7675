// ONNX Runtime describes a node in one way to a provider and in another to a kernel. These two
// classes answer the same questions from either.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "host.hpp"
#include "node.hpp"

namespace respool::ort {

class GraphSource {
 public:
  explicit GraphSource(Ort::ConstNode node)
      : node_(node), inputs_(node.GetInputs()), outputs_(node.GetOutputs()) {}

  std::string type() const { return node_.GetOperatorType(); }
  std::string domain() const { return node_.GetDomain(); }
  int version() const { return node_.GetSinceVersion(); }
  bool has_input(std::size_t i) const { return i < inputs_.size() && inputs_[i] != nullptr; }
  bool has_output(std::size_t i) const { return i < outputs_.size() && outputs_[i] != nullptr; }
  bool is_constant(std::size_t i) const { return inputs_[i].IsConstantInitializer(); }
  Dims input_shape() const { return inferred_shape(inputs_[0].TypeInfo()); }
  Dims output_shape() const { return inferred_shape(outputs_[0].TypeInfo()); }

  template <class T>
  T get(const char* name, T fallback) const {
    if (const Ort::ConstOpAttr found = find(name)) Ort::ThrowOnError(found.GetValue(fallback));
    return fallback;
  }

  template <class T>
  std::vector<T> list(const char* name) const {
    std::vector<T> values;
    if (const Ort::ConstOpAttr found = find(name)) Ort::ThrowOnError(found.GetValueArray(values));
    return values;
  }

 private:
  Ort::ConstOpAttr find(const char* name) const {
    Ort::ConstOpAttr found{nullptr};
    return node_.GetAttributeByName(name, found).IsOK() ? found : Ort::ConstOpAttr{nullptr};
  }

  Ort::ConstNode node_;
  std::vector<Ort::ConstValueInfo> inputs_;
  std::vector<Ort::ConstValueInfo> outputs_;
};

class KernelSource {
 public:
  explicit KernelSource(Ort::ConstKernelInfo info) : info_(info) {}

  std::string type() const { return info_.GetOperatorType(); }
  std::string domain() const { return info_.GetOperatorDomain(); }
  int version() const { return info_.GetOperatorSinceVersion(); }
  bool has_input(std::size_t i) const {
    return i < info_.GetInputCount() && !info_.GetInputName(i).empty();
  }
  bool has_output(std::size_t i) const {
    return i < info_.GetOutputCount() && !info_.GetOutputName(i).empty();
  }
  bool is_constant(std::size_t i) const {
    int constant = 0;
    info_.GetTensorConstantInput(i, &constant);
    return constant != 0;
  }
  Dims input_shape() const { return inferred_shape(info_.GetInputTypeInfo(0).GetConst()); }
  Dims output_shape() const { return inferred_shape(info_.GetOutputTypeInfo(0).GetConst()); }

  // The schema has checked each attribute's type, so a failure means that it is absent.
  template <class T>
  T get(const char* name, T fallback) const {
    try {
      return info_.GetAttribute<T>(name);
    } catch (const Ort::Exception&) {
      return fallback;
    }
  }

  template <class T>
  std::vector<T> list(const char* name) const {
    try {
      return info_.GetAttributes<T>(name);
    } catch (const Ort::Exception&) {
      return {};
    }
  }

 private:
  Ort::ConstKernelInfo info_;
};

}  // namespace respool::ort
