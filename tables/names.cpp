// The enums as text.
#include <algorithm>
#include <array>
#include <cstdio>
#include <initializer_list>

#include "respool/operators.hpp"
#include "tables/errors.hpp"

namespace respool {
namespace {

// An attribute's name, then the name of each of its values in the enum's order.
constexpr auto names(Convention /*unused*/) {
  return std::array{"convention", "frameworks", "onnx", "pillow", "opencv", "pillow12", "pytorch"};
}
constexpr auto names(ResizeMode /*unused*/) {
  return std::array{"mode", "nearest", "linear", "cubic", "lanczos", "area"};
}
constexpr auto names(CoordinateMode /*unused*/) {
  return std::array{"coordinate_transformation_mode",
                    "half_pixel",
                    "half_pixel_symmetric",
                    "pytorch_half_pixel",
                    "asymmetric",
                    "tf_half_pixel_for_nn",
                    "align_corners",
                    "tf_crop_and_resize"};
}
constexpr auto names(NearestMode /*unused*/) {
  return std::array{"nearest_mode", "round_prefer_floor", "round_prefer_ceil", "floor", "ceil",
                    "legacy"};
}
constexpr auto names(AspectPolicy /*unused*/) {
  return std::array{"keep_aspect_ratio_policy", "stretch", "not_larger", "not_smaller"};
}
constexpr auto names(AutoPad /*unused*/) {
  return std::array{"auto_pad", "NOTSET", "SAME_UPPER", "SAME_LOWER", "VALID"};
}
constexpr auto names(RoiMode /*unused*/) { return std::array{"mode", "avg", "max"}; }
constexpr auto names(RoiCoordinateMode /*unused*/) {
  return std::array{"coordinate_transformation_mode", "half_pixel", "output_half_pixel"};
}
constexpr auto names(GridMode /*unused*/) {
  return std::array{"mode", "linear", "nearest", "cubic"};
}
constexpr auto names(PaddingMode /*unused*/) {
  return std::array{"padding_mode", "zeros", "border", "reflection"};
}
constexpr auto names(YuvMatrix /*unused*/) {
  return std::array{"matrix", "bt601", "bt709", "bt2020"};
}
constexpr auto names(YuvRange /*unused*/) { return std::array{"range", "limited", "full"}; }
constexpr auto names(ChromaLocation /*unused*/) {
  return std::array{"chroma_location", "left", "center"};
}
constexpr auto names(DataType /*unused*/) {
  return std::array{"type",  "float32", "float64",   "float16",   "bfloat16", "uint8",
                    "int8",  "uint16",  "int16",     "uint32",    "int32",    "uint64",
                    "int64", "bool",    "complex64", "complex128"};
}
constexpr auto names(Target /*unused*/) {
  return std::array{"target", "automatic",  "scalar", "sse4", "avx2",
                    "avx512", "avx512vbmi", "neon",   "wasm"};
}

// The longest name within the text, in either case, such as "linear" within "bilinear". It is empty
// if there is none.
std::string_view name_within(std::string_view text, std::span<const char* const> words) {
  const auto same_letter = [](char a, char b) { return (a | ' ') == (b | ' '); };
  std::string_view longest = "";
  for (const std::string_view word : words) {
    const bool is_within =
        std::search(text.begin(), text.end(), word.begin(), word.end(), same_letter) != text.end();
    if (is_within && word.size() > longest.size()) longest = word;
  }
  return longest;
}

Status unknown_name(std::string_view text, std::span<const char* const> words) {
  constexpr std::size_t kLongestEcho = 40;
  std::array<char, 160> accepted{};
  std::size_t used = 0;
  for (const char* word : words.subspan(1)) {
    used += std::snprintf(accepted.data() + used, accepted.size() - used, "%s%s",
                          used == 0 ? "" : ", ", word);
  }
  const std::string_view meant = name_within(text, words.subspan(1));
  return invalid("%s is \"%.*s\", but must be one of %s%s%.*s", words[0],
                 static_cast<int>(std::min(text.size(), kLongestEcho)),
                 text.empty() ? "" : text.data(), accepted.data(), meant.empty() ? "" : "; try ",
                 static_cast<int>(meant.size()), meant.data());
}

}  // namespace

template <class Enum>
Result<Enum> parse(std::string_view text) noexcept {
  static constexpr auto kNames = names(Enum{});
  if constexpr (std::is_same_v<Enum, GridMode>) {
    if (text == "bilinear" || text == "bicubic") text.remove_prefix(2);
  }
  for (std::size_t i = 1; i < kNames.size(); ++i) {
    if (text == kNames[i]) return static_cast<Enum>(i - 1);
  }
  return unknown_name(text, kNames);
}

template <class Enum>
const char* name(Enum value) noexcept {
  static constexpr auto kNames = names(Enum{});
  const auto index = static_cast<std::size_t>(value);
  return index < kNames.size() - 1 ? kNames[index + 1] : "";
}

#define RESPOOL_NAMED(Enum)                                                 \
  template RESPOOL_API Result<Enum> parse<Enum>(std::string_view) noexcept; \
  template RESPOOL_API const char* name<Enum>(Enum) noexcept

RESPOOL_NAMED(Convention);
RESPOOL_NAMED(ResizeMode);
RESPOOL_NAMED(CoordinateMode);
RESPOOL_NAMED(NearestMode);
RESPOOL_NAMED(AspectPolicy);
RESPOOL_NAMED(AutoPad);
RESPOOL_NAMED(RoiMode);
RESPOOL_NAMED(RoiCoordinateMode);
RESPOOL_NAMED(GridMode);
RESPOOL_NAMED(PaddingMode);
RESPOOL_NAMED(YuvMatrix);
RESPOOL_NAMED(YuvRange);
RESPOOL_NAMED(ChromaLocation);
RESPOOL_NAMED(DataType);
RESPOOL_NAMED(Target);

}  // namespace respool
