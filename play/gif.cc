#include "play/gif.h"

#include <gif_lib.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/status.h"

namespace troupe {
namespace {

// The transparent entry of a palette, through which the picture before shows.
constexpr int kUnchanged = 255;

struct Indexed {
  std::array<GifColorType, 256> palette{};
  std::vector<GifPixelType> pixels;
};

// The pixels that have nearly one colour.
struct Shade {
  // Boyer and Moore's vote. Unlike a mean, it keeps a flat colour exact, so no trail is left on it.
  void Add(Colour pixel) {
    if (lead == 0) commonest = pixel;
    lead += pixel == commonest ? 1 : -1;
    ++count;
  }

  int64_t count = 0;
  int lead = 0;
  Colour commonest{};
};

int ShadeOf(Colour colour) { return colour[0] >> 3 << 10 | colour[1] >> 3 << 5 | colour[2] >> 3; }

int SquaredDistance(Colour a, Colour b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0, std::plus(),
                            [](int x, int y) { return (x - y) * (x - y); });
}

// Each entry of the palette goes to the shade that the entries so far serve worst.
Indexed Index(const Picture& picture, const Picture& before) {
  std::vector<Shade> shades(1 << 15);
  for (const Colour pixel : picture.pixels) shades[ShadeOf(pixel)].Add(pixel);
  struct Need {
    int shade;
    Colour colour;
    int64_t error;
  };
  std::vector<Need> needs;
  for (int s = 0; s < std::ssize(shades); ++s) {
    if (shades[s].count > 0) needs.push_back({s, shades[s].commonest, shades[s].count << 18});
  }

  Indexed indexed{.pixels = std::vector<GifPixelType>(picture.pixels.size(), kUnchanged)};
  std::vector<GifPixelType> entries(shades.size());
  for (int entry = 0; entry < std::min<int64_t>(kUnchanged, std::ssize(needs)); ++entry) {
    const Colour colour = std::ranges::max_element(needs, {}, &Need::error)->colour;
    indexed.palette.at(entry) = {colour[0], colour[1], colour[2]};
    for (Need& need : needs) {
      const int64_t error = shades[need.shade].count * SquaredDistance(need.colour, colour);
      if (error >= need.error) continue;
      need.error = error;
      entries[need.shade] = entry;
    }
  }
  for (size_t i = 0; i < picture.pixels.size(); ++i) {
    if (before.pixels.empty() || picture.pixels[i] != before.pixels[i])
      indexed.pixels[i] = entries[ShadeOf(picture.pixels[i])];
  }
  return indexed;
}

absl::Status CannotEncode() { return absl::InternalError("cannot encode the GIF"); }

}  // namespace

Gif::~Gif() {
  if (file_ != nullptr) EGifCloseFile(file_, nullptr);
}

bool Gif::Begin(const Picture& first) {
  const auto write = [](GifFileType* file, const GifByteType* data, int size) {
    static_cast<std::string*>(file->UserData)->append(data, data + size);
    return size;
  };
  file_ = EGifOpen(&bytes_, write, nullptr);
  if (file_ == nullptr) return false;
  EGifSetGifVersion(file_, /*gif89=*/true);
  constexpr std::string_view kLooping = "NETSCAPE2.0";
  constexpr std::array<uint8_t, 3> kForEver = {1, 0, 0};
  return EGifPutScreenDesc(file_, first.width, first.height, 8, 0, nullptr) == GIF_OK &&
         EGifPutExtensionLeader(file_, APPLICATION_EXT_FUNC_CODE) == GIF_OK &&
         EGifPutExtensionBlock(file_, kLooping.size(), kLooping.data()) == GIF_OK &&
         EGifPutExtensionBlock(file_, kForEver.size(), kForEver.data()) == GIF_OK &&
         EGifPutExtensionTrailer(file_) == GIF_OK;
}

absl::Status Gif::Add(Picture picture, double seconds) {
  if (file_ == nullptr) {
    if (!Begin(picture)) return CannotEncode();
  } else if (picture.width != last_.width || picture.height != last_.height) {
    return InvalidArgument("the environment's pictures changed size, from ", last_.width, " x ",
                           last_.height, " to ", picture.width, " x ", picture.height);
  }
  Indexed frame = Index(picture, last_);
  const GraphicsControlBlock control = {.DisposalMode = DISPOSE_DO_NOT,
                                        .DelayTime = static_cast<int>(std::lround(100 * seconds)),
                                        .TransparentColor = kUnchanged};
  std::array<GifByteType, 4> extension{};
  EGifGCBToExtension(&control, extension.data());
  const ColorMapObject colours = {
      .ColorCount = 256, .BitsPerPixel = 8, .Colors = frame.palette.data()};
  const bool written =
      EGifPutExtension(file_, GRAPHICS_EXT_FUNC_CODE, extension.size(), extension.data()) ==
          GIF_OK &&
      EGifPutImageDesc(file_, 0, 0, picture.width, picture.height, false, &colours) == GIF_OK &&
      EGifPutLine(file_, frame.pixels.data(), static_cast<int>(frame.pixels.size())) == GIF_OK;
  last_ = std::move(picture);
  return written ? absl::OkStatus() : CannotEncode();
}

absl::StatusOr<std::string> Gif::Finish() {
  if (EGifCloseFile(std::exchange(file_, nullptr), nullptr) != GIF_OK) return CannotEncode();
  return std::move(bytes_);
}

}  // namespace troupe
