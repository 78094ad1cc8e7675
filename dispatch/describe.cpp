#include "dispatch/describe.hpp"

#include <array>
#include <charconv>
#include <string_view>

namespace respool {
namespace {

// Every plan is described, so this avoids the cost of snprintf.
class Writer {
 public:
  explicit Writer(std::span<char> text) : text_(text) {}

  Writer& operator<<(std::string_view words) {
    used_ += words.copy(text_.data() + used_, text_.size() - 1 - used_);
    text_[used_] = '\0';
    return *this;
  }

  Writer& operator<<(std::int64_t number) {
    std::array<char, 24> digits{};
    return *this << std::string_view(digits.data(),
                                     std::to_chars(digits.begin(), digits.end(), number).ptr);
  }

 private:
  std::span<char> text_;
  std::size_t used_ = 0;
};

constexpr std::array kShapeNames{"across",  "pairs",   "sliding", "argmax",    "along",
                                 "shuffle", "stepped", "reduce",  "copy",      "transpose",
                                 "map",     "unzip",   "indices", "NaN search"};
static_assert(kShapeNames.size() == static_cast<std::size_t>(Shape::find_nan) + 1);

}  // namespace

void describe(const TargetChoice& choice, const Program* programs, const char* otherwise,
              std::span<char> text) {
  Writer out(text);
  out << name(choice.target) << " (" << choice.reason << "): ";
  if (programs == nullptr) {
    out << otherwise;
    return;
  }
  for (const Pass& pass : programs->passes) {
    out << (&pass == programs->passes.data() ? "" : ", ") << (pass.vectorized ? "" : "scalar ")
        << kShapeNames[static_cast<std::size_t>(pass.setup.shape)];
    if (pass.axis != kNoAxis) out << " axis " << programs->axes[pass.axis].logical;
  }
  out << "; " << programs->tile_count << (programs->tile_count == 1 ? " tile of " : " tiles of ");
  for (int axis = 0; axis < programs->axes.rank; ++axis) {
    out << (axis == 0 ? "" : "x") << programs->tiling[axis].outputs;
  }
  if (programs->next != nullptr) out << "; extrapolation";
}

}  // namespace respool
