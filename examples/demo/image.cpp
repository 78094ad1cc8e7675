#include "image.hpp"

#include <png.h>
#include <turbojpeg.h>

#include <cerrno>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <fstream>
#include <memory>
#include <stdexcept>
#include <system_error>

namespace {

// A damaged header can claim any size.
constexpr std::int64_t kMostPixels = 500'000'000;

Image blank_image(std::int64_t height, std::int64_t width) {
  if (height < 1 || width < 1) throw std::runtime_error("the file ends before its picture starts");
  if (height * width > kMostPixels) throw std::runtime_error("it has over 500 million pixels");
  return {height, width};
}

Image decode_png(const std::string& file) {
  png_image png{};
  png.version = PNG_IMAGE_VERSION;
  const std::unique_ptr<png_image, void (*)(png_imagep)> cleanup(&png, png_image_free);
  const auto require = [&png](int succeeded) {
    if (succeeded == 0) throw std::runtime_error(std::string("damaged PNG: ") + png.message);
  };
  require(png_image_begin_read_from_memory(&png, file.data(), file.size()));
  png.format = PNG_FORMAT_RGB;
  // Otherwise libpng takes 16-bit samples for linear light, and brightens them.
  png.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
  Image image = blank_image(png.height, png.width);
  const png_color white{255, 255, 255};
  require(png_image_finish_read(&png, &white, image.pixels.data(), 0, nullptr));
  return image;
}

// JPEG files store the inks inverted, so 255 means none.
void inks_to_rgb(const std::vector<std::uint8_t>& inks, Image& image) {
  for (std::size_t i = 0; i < image.pixels.size(); ++i) {
    const std::uint8_t* cmyk = &inks[i / 3 * 4];
    image.pixels[i] = static_cast<std::uint8_t>((cmyk[i % 3] * cmyk[3] + 127) / 255);
  }
}

Image decode_jpeg(const std::string& file) {
  const std::unique_ptr<void, int (*)(tjhandle)> jpeg(tjInitDecompress(), tjDestroy);
  const auto require = [&jpeg](int status) {
    if (status == 0) return;
    const std::string message = tjGetErrorStr2(jpeg.get());
    // Many cameras' files draw a harmless warning. Missing data is a warning too, but not harmless.
    if (tjGetErrorCode(jpeg.get()) == TJERR_FATAL || message.find("remature end") != message.npos) {
      throw std::runtime_error("damaged or unsupported JPEG: " + message);
    }
    std::fprintf(stderr, "demo: warning: %s\n", message.c_str());
  };
  const auto* bytes = reinterpret_cast<const unsigned char*>(file.data());
  int width = 0;
  int height = 0;
  int subsampling = 0;
  int colours = 0;
  const int status =
      tjDecompressHeader3(jpeg.get(), bytes, file.size(), &width, &height, &subsampling, &colours);
  // Decoding repeats the header's warnings.
  if (tjGetErrorCode(jpeg.get()) == TJERR_FATAL) require(status);
  Image image = blank_image(height, width);
  const auto decode = [&](std::uint8_t* pixels, TJPF format) {
    require(tjDecompress2(jpeg.get(), bytes, file.size(), pixels, width, 0, height, format, 0));
  };
  if (colours == TJCS_CMYK || colours == TJCS_YCCK) {
    std::vector<std::uint8_t> inks(image.pixels.size() / 3 * 4);
    decode(inks.data(), TJPF_CMYK);
    inks_to_rgb(inks, image);
  } else {
    decode(image.pixels.data(), TJPF_RGB);
  }
  return image;
}

std::string read_file(const std::string& path, std::size_t size) {
  std::ifstream stream(path, std::ios::binary);
  if (!stream) throw std::system_error(errno, std::generic_category());
  std::string bytes(size, '\0');
  stream.read(bytes.data(), static_cast<std::streamsize>(size));
  return bytes;
}

}  // namespace

Image read_image(const std::string& path) try {
  std::error_code error;
  const std::size_t size = std::filesystem::file_size(path, error);
  if (error) throw std::system_error(error);
  const std::string signature = read_file(path, 4);
  if (signature == "\x89PNG") return decode_png(read_file(path, size));
  if (signature.starts_with("\xFF\xD8")) return decode_jpeg(read_file(path, size));
  throw std::runtime_error(size == 0 ? "it is empty" : "it is neither a PNG nor a JPEG file");
} catch (const std::exception& failure) {
  throw std::runtime_error("cannot read " + path + ": " + failure.what());
}

void write_png(const Image& image, const std::string& path) {
  png_image png{};
  png.version = PNG_IMAGE_VERSION;
  png.width = static_cast<png_uint_32>(image.width);
  png.height = static_cast<png_uint_32>(image.height);
  png.format = PNG_FORMAT_RGB;
  png.flags = PNG_IMAGE_FLAG_FAST;
  if (png_image_write_to_file(&png, path.c_str(), 0, image.pixels.data(), 0, nullptr) == 0) {
    throw std::runtime_error("cannot write " + path + ": " + png.message);
  }
}
