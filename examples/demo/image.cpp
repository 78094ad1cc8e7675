#include "image.hpp"

#include <magick/api.h>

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
constexpr magick_int64_t kMostPixels = 500'000'000;

using OwnedImage = std::unique_ptr<Image, void (*)(Image*)>;

// GraphicsMagick, for the length of one job.
class Magick {
 public:
  Magick() {
    GetExceptionInfo(&problem);
    InitializeMagickEx(nullptr, MAGICK_OPT_NO_SIGNAL_HANDER, &problem);
    SetMagickResourceLimit(PixelsResource, kMostPixels);
    options = CloneImageInfo(nullptr);
  }
  Magick(const Magick&) = delete;
  Magick& operator=(const Magick&) = delete;
  ~Magick() {
    DestroyImageInfo(options);
    DestroyExceptionInfo(&problem);
  }

  // Many cameras' files draw a harmless warning. Missing data is a warning too, but not harmless.
  void check(bool succeeded) const {
    const std::string reason = problem.reason != nullptr ? problem.reason : "GraphicsMagick failed";
    const bool cut_short = reason.find("remature end") != std::string::npos;
    if (!succeeded || problem.severity >= ErrorException || cut_short) {
      throw std::runtime_error(reason);
    }
  }

  OwnedImage own(Image* image) const {
    OwnedImage owned(image, DestroyImageList);
    check(image != nullptr);
    return owned;
  }

  ExceptionInfo problem{};
  ImageInfo* options = nullptr;
};

// GraphicsMagick gets bytes, because it reads commands into names such as "photo[1].jpg".
std::string read_file(const std::string& path) {
  std::error_code error;
  const std::size_t size = std::filesystem::file_size(path, error);
  if (error) throw std::system_error(error);
  if (size == 0) throw std::runtime_error("it is empty");
  std::ifstream stream(path, std::ios::binary);
  if (!stream) throw std::system_error(errno, std::generic_category());
  std::string bytes(size, '\0');
  stream.read(bytes.data(), static_cast<std::streamsize>(size));
  return bytes;
}

}  // namespace

Picture read_image(const std::string& path) try {
  const std::string file = read_file(path);
  Magick magick;
  OwnedImage image =
      magick.own(BlobToImage(magick.options, file.data(), file.size(), &magick.problem));
  if (const char* warning = magick.problem.reason) {
    std::fprintf(stderr, "demo: warning: %s\n", warning);
  }
  image = magick.own(AutoOrientImage(image.get(), image->orientation, &magick.problem));
  magick.check(TransformColorspace(image.get(), RGBColorspace) == MagickPass);
  const PixelPacket white{MaxRGB, MaxRGB, MaxRGB, OpaqueOpacity};
  magick.check(MagickCompositeImageUnderColor(image.get(), &white, &magick.problem) == MagickPass);

  Picture picture(static_cast<std::int64_t>(image->rows),
                  static_cast<std::int64_t>(image->columns));
  magick.check(DispatchImage(image.get(), 0, 0, image->columns, image->rows, "RGB", CharPixel,
                             picture.pixels.data(), &magick.problem) == MagickPass);
  return picture;
} catch (const std::exception& failure) {
  throw std::runtime_error("cannot read " + path + ": " + failure.what());
}

void write_png(const Picture& picture, const std::string& path) try {
  Magick magick;
  const OwnedImage image = magick.own(ConstituteImage(
      static_cast<unsigned long>(picture.width), static_cast<unsigned long>(picture.height), "RGB",
      CharPixel, picture.pixels.data(), &magick.problem));
  std::snprintf(image->filename, sizeof image->filename, "PNG24:%s", path.c_str());
  magick.options->quality = 10;  // The quickest compression.
  const bool written = WriteImage(magick.options, image.get()) == MagickPass;
  CopyException(&magick.problem, &image->exception);
  magick.check(written);
} catch (const std::exception& failure) {
  throw std::runtime_error("cannot write " + path + ": " + failure.what());
}
