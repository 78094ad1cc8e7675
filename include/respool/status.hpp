// Errors are values. A Status is success or a code with a message; a Result is a value or a
// failed Status. Neither allocates.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <string_view>
#include <utility>

namespace respool {

enum class StatusCode {
  ok,
  invalid_argument,  // The call has no right answer.
  unsupported,       // It has one, but is past a limit or needs a type or target that is missing.
  out_of_memory,
};

class [[nodiscard]] Status {
 public:
  Status() noexcept { message_[0] = '\0'; }
  Status(StatusCode code, std::string_view message) noexcept : code_(code) {
    message_[message.copy(message_.data(), message_.size() - 1)] = '\0';
  }

  [[nodiscard]] bool ok() const noexcept { return code_ == StatusCode::ok; }
  explicit operator bool() const noexcept { return ok(); }
  [[nodiscard]] StatusCode code() const noexcept { return code_; }
  // Names the attribute at fault, its value and what would be accepted. Empty on success.
  [[nodiscard]] const char* message() const noexcept { return message_.data(); }

 private:
  StatusCode code_ = StatusCode::ok;
  std::array<char, 252> message_;
};

template <class T>
class [[nodiscard]] Result {
 public:
  Result(T value) noexcept : value_(std::move(value)) {}
  Result(const Status& failure) noexcept : status_(failure) {}

  [[nodiscard]] bool ok() const noexcept { return status_.ok(); }
  explicit operator bool() const noexcept { return ok(); }
  [[nodiscard]] const Status& status() const noexcept { return status_; }

  // After a failure the value is a default-constructed T.
  T& operator*() & noexcept { return value_; }
  const T& operator*() const& noexcept { return value_; }
  T operator*() && noexcept { return std::move(value_); }
  T* operator->() noexcept { return &value_; }
  const T* operator->() const noexcept { return &value_; }

 private:
  T value_{};
  Status status_;
};

}  // namespace respool
