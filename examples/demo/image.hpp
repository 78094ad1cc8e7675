// Pictures in memory and in files. The functions throw std::runtime_error with a one-line cause.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

// Rows of interleaved 8-bit red, green and blue.
struct Picture {
  Picture(std::int64_t rows, std::int64_t columns)
      : height(rows), width(columns), pixels(static_cast<std::size_t>(3 * rows * columns)) {}

  std::int64_t height;
  std::int64_t width;
  std::vector<std::uint8_t> pixels;
};

// Reads a PNG or JPEG file, whatever its name, and turns it upright. Transparent parts are laid
// over white.
Picture read_image(const std::string& path);
void write_png(const Picture& picture, const std::string& path);
