// The paged layout, as the packer and the client both see it. docs/formats/database.md specifies
// it.
//
// The hashes of keys are cut into ranges that hold about as many bytes each. Every range has the
// same number of pages, and a seed under which none of them overflows. So a key leads to one page,
// by a directory that does not grow with the database.
#pragma once

#include "layout/keyed.hpp"

namespace octopir::paged {

const Layout& layout();

inline constexpr u64 kMaxRanges = 24 * kKiB;
inline constexpr u64 kMaxColumnBytes = 30 * kKiB;
inline constexpr u64 kMinPartBytes = 64;

/// Of a part of a key's record. Its first word places the entry.
keyed::Hash hash_of(Sha256& sha, std::string_view key_form, u64 part);

/// The directory has a word for each range: the hash at which it starts, with its seed in place of
/// the lowest byte.
inline constexpr u64 kSeeds = 256;
constexpr u64 start_of(u64 word) { return word / kSeeds * kSeeds; }
constexpr u64 seed_of(u64 word) { return word % kSeeds; }

/// The last range that starts at or before `hash`. `word(i)` gives the i-th.
template <class Word>
u64 range_of(u64 hash, u64 ranges, Word word) {
  Range left{0, ranges};
  while (left.size() > 1) {
    const u64 middle = left.begin + left.size() / 2;
    (start_of(word(middle)) <= hash ? left.begin : left.end) = middle;
  }
  return left.begin;
}

/// Among the `pages` of its range.
constexpr u64 page_of(u64 hash, u64 seed, u64 pages) {
  return keyed::scaled(keyed::split_mix(hash, seed), pages);
}

inline u64 pages_per_range(const Header& header) { return header.shape.blocks / header.tables; }

}  // namespace octopir::paged
