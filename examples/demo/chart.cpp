#include "chart.hpp"

#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>

namespace {

using Colour = std::array<double, 3>;
using std::numbers::pi;

constexpr int kHeight = 900;
constexpr int kWidth = 1600;
constexpr int kRampTop = 800;

double wave(double angle) { return (1 + std::cos(angle)) / 2; }

Colour hue(double angle) {
  return {wave(angle), wave(angle - 2 * pi / 3), wave(angle + 2 * pi / 3)};
}

Colour colour_at(int x, int y) {
  const double right = x - kWidth / 2.0;
  const double down = y - kHeight / 2.0;
  if (std::hypot(right, down) < 16)
    return hue(std::round(std::atan2(down, right) * 3 / pi) * pi / 3);
  if (y >= kRampTop) return hue(2 * pi * x / kWidth);
  if (right >= 0) return (x + y / 7) % 13 < 2 ? Colour{0.05, 0.15, 0.45} : Colour{1, 0.97, 0.9};
  const double radius = std::hypot(x - kWidth / 4.0, y - kRampTop / 2.0);
  const double grey = wave(radius * radius / 500);
  return {grey, grey, grey};
}

}  // namespace

Picture test_chart() {
  Picture image(kHeight, kWidth);
  auto sample = image.pixels.begin();
  for (int y = 0; y < kHeight; ++y) {
    for (int x = 0; x < kWidth; ++x) {
      for (const double level : colour_at(x, y)) {
        *sample++ = static_cast<std::uint8_t>(std::lround(255 * level));
      }
    }
  }
  return image;
}
