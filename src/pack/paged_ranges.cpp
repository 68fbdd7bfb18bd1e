#include "pack/paged_ranges.hpp"

namespace octopir::paged {

std::optional<u64> find_seed(std::span<const Piece> pieces, u64 pages, u64 page_bytes, u64 seeds) {
  std::vector<u64> filled;
  for (u64 seed = 0; seed < (pages > 1 ? seeds : 1); ++seed) {
    filled.assign(pages, 0);
    const auto fits = [&](Piece piece) {
      return (filled[page_of(piece.hash, seed, pages)] += piece.bytes) <= page_bytes;
    };
    if (std::ranges::all_of(pieces, fits)) return seed;
  }
  return std::nullopt;
}

void deal_entries(std::span<const Piece> pieces, ByteView entries, u64 seed, u64 block_bytes,
                  ByteSpan zeroed_blocks) {
  std::vector<u64> filled(zeroed_blocks.size() / block_bytes);
  for (const Piece piece : pieces) {
    const u64 page = page_of(piece.hash, seed, filled.size());
    std::memcpy(&zeroed_blocks[page * block_bytes + filled[page]], entries.data(), piece.bytes);
    filled[page] += piece.bytes;
    entries = entries.subspan(piece.bytes);
  }
}

}  // namespace octopir::paged
