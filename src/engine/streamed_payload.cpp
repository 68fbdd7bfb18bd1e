#include "engine/streamed_payload.hpp"

#include <xxhash.h>
#ifdef OCTOPIR_XXHASH_DISPATCH
#include <xxh_x86dispatch.h>  // renames the calls to ones that pick the processor's widest vectors
#endif

#include "base/parallel.hpp"
#include "base/secret.hpp"

namespace octopir {
namespace {

/// A piece is still in the core's own cache when it is hashed.
constexpr u64 kStreamPieceBytes = 256 * kKiB;
static_assert(kChecksumSpan % kStreamPieceBytes == 0);

u64 quick_checksum(ByteView bytes, u64 seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace

void for_each_span(Range bytes, const std::function<void(Range)>& visit) {
  if (bytes.empty()) return;
  const Range spans{bytes.begin / kChecksumSpan, ceil_div(bytes.end, kChecksumSpan)};
  parallel_parts(spans, [&](Range mine) {
    for (u64 s = mine.begin; s < mine.end; ++s) {
      visit(Range{s, s + 1}.times(kChecksumSpan).overlap(bytes));
    }
  });
}

// A piece ends where a tile does, or at a multiple of kStreamPieceBytes. Its number counts the ends
// of both kinds before it, so that a number is skipped where two coincide.
template <class Visit>
void StreamedPayload::for_each_piece(u64 offset, ByteSpan out, Visit visit) const {
  while (!out.empty()) {
    const u64 within = offset - begin_;
    const u64 size = std::min({out.size(), tile_bytes_ - within % tile_bytes_,
                               kStreamPieceBytes - offset % kStreamPieceBytes});
    const u64 multiples = offset / kStreamPieceBytes - begin_ / kStreamPieceBytes;
    visit(within / tile_bytes_ + multiples, offset, out.first(size));
    offset += size;
    out = out.subspan(size);
  }
}

StreamedPayload::StreamedPayload(const Database& database, Range bytes, u64 tile_bytes)
    : database_(database),
      begin_(bytes.begin),
      tile_bytes_(tile_bytes),
      seed_(random_below(~u64{0})),
      checksums_(bytes.size() / tile_bytes + bytes.size() / kStreamPieceBytes + 2) {
  for_each_span(bytes, [&](Range span) {
    thread_local Bytes scratch(kChecksumSpan);
    const ByteSpan loaded = ByteSpan(scratch).first(span.size());
    database.load(span.begin, loaded);
    for_each_piece(span.begin, loaded, [&](u64 number, u64 /*offset*/, ByteView piece) {
      checksums_.at(number) = quick_checksum(piece, seed_);
    });
  });
}

void StreamedPayload::read(u64 offset, ByteSpan out) const {
  for_each_piece(offset, out, [&](u64 number, u64 at, ByteSpan piece) {
    database_.reload(at, piece);
    if (quick_checksum(piece, seed_) == checksums_.at(number)) return;
    has_changed_ = true;
    database_.load(at,
                   piece);  // says what is wrong, or after a passing fault, gives the right bytes
  });
}

void StreamedPayload::read_plainly(u64 offset, ByteSpan out) const {
  has_changed_ ? read(offset, out) : database_.reload(offset, out);
}

}  // namespace octopir
