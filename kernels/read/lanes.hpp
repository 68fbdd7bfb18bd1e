// One thread's streaming read.
#pragma once

#include "kernels/read/read.hpp"
#include "kernels/runtime/vector.hpp"

namespace octopir::kernels {

std::uint64_t fold_avx512f(const std::uint8_t* bytes, std::uint64_t size);
std::uint64_t fold_avx2(const std::uint8_t* bytes, std::uint64_t size);
std::uint64_t fold_portable(const std::uint8_t* bytes, std::uint64_t size);

static inline std::uint64_t fold_vectors(const std::uint8_t* bytes, std::uint64_t size) {
  // On Zen 5, four streams read 5% faster than one or eight, and software prefetch adds nothing.
  // On Zen 4, they lose a third if the distance between them is within lines of a power of two.
  constexpr std::uint64_t kStreams = 4;
  constexpr std::uint64_t kMostLines = 12'433;
  Vector sums[kStreams] = {};
  std::uint64_t done = 0;
  while (const std::uint64_t lines = (size - done) / kStreams / kLineBytes) {
    // An odd number, so that the streams fall in different cache sets.
    const std::uint64_t stream_bytes =
        (lines < kMostLines ? (lines - 1) | 1 : kMostLines) * kLineBytes;
    for (std::uint64_t at = done; at < done + stream_bytes; at += kLineBytes) {
      for (std::uint64_t s = 0; s < kStreams; ++s) {
        for (std::uint64_t v = 0; v < kLineBytes; v += kVectorBytes) {
          sums[s] ^= load_vector(bytes + s * stream_bytes + at + v);
        }
      }
    }
    done += kStreams * stream_bytes;
  }
  for (std::uint64_t s = 1; s < kStreams; ++s) sums[0] ^= sums[s];
  std::uint8_t folded[kVectorBytes];
  store_vector(folded, sums[0]);
  return stream_read_ref(folded, kVectorBytes) ^ stream_read_ref(bytes + done, size - done);
}

}  // namespace octopir::kernels
