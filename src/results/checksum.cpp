#include "results/checksum.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace octopir {
namespace {

constexpr std::string_view kTrailerMagic = "octopirR";
constexpr u64 kTrailerVersion = 1;
constexpr u64 kTrailerBytes = sizeof(Digest) + sizeof kTrailerVersion + kTrailerMagic.size();

Bytes trailer_of(const Digest& digest) {
  Bytes trailer = copy_of(digest);
  append(trailer, bytes_of(kTrailerVersion));
  append(trailer, bytes_of(kTrailerMagic));
  return trailer;
}

}  // namespace

Digest add_checksum(Bytes& image) {
  const Digest digest = sha256(image);
  append(image, trailer_of(digest));
  return digest;
}

std::optional<Digest> checksum_in(const File& file) {
  const u64 size = file.size();
  if (size < kTrailerBytes) return std::nullopt;
  Bytes trailer(kTrailerBytes);
  file.read_at(size - kTrailerBytes, trailer);
  if (!text_of(trailer).ends_with(kTrailerMagic)) return std::nullopt;
  Digest digest;
  std::copy_n(trailer.begin(), digest.size(), digest.begin());
  return digest;
}

Bytes checked_image(const File& file) {
  Bytes image(std::max(file.size(), kTrailerBytes) - kTrailerBytes);
  Bytes trailer(kTrailerBytes);
  file.read_at(0, image);
  file.read_at(image.size(), trailer);
  if (trailer != trailer_of(sha256(image))) {
    fail(Status::bad_input,
         "{}: damaged, as it fails its checksum; copy it again, or start afresh without --resume",
         file.name());
  }
  return image;
}

}  // namespace octopir
