// The keyed layout, as the packer and the client both see it. docs/formats/database.md specifies
// it.
//
// A key's hash picks one of many cuckoo tables, and two blocks of that table. One of those holds
// the key's entry: its rows, and where the first of them spells the key. So keys are compared
// whole, at no cost in space, and there are no false matches.
#pragma once

#include <compare>

#include "layout/block.hpp"
#include "layout/layout.hpp"

namespace octopir::keyed {

const Layout& layout();

/// The blocks that may hold a key. A client always fetches both.
using Candidates = std::array<u64, 2>;

/// Lowers the capitals of ASCII, Latin-1, Latin Extended-A, modern Greek and Cyrillic in UTF-8. The
/// set is part of the format, so that no locale or library version changes a digest.
void fold_case(std::string& text);

/// What is hashed and compared, for a key as a user types it.
std::string canonical(KeyRule rule, std::string_view key);

/// The same for a key as a stored row spells it. The result is `spelled`, or lies in `scratch`.
std::string_view canonical_in_row(KeyRule rule, std::string_view spelled, std::string& scratch);

/// Scales a uniform word to below `bound`, keeping the order.
constexpr u64 scaled(u64 word, u64 bound) {
  __extension__ using Wide = unsigned __int128;
  return static_cast<u64>(Wide{word} * bound >> 64);
}

/// Output number `n` of the generator SplitMix64, started at `state`.
constexpr u64 split_mix(u64 state, u64 n) {
  u64 z = state + n * 0x9E3779B97F4A7C15;
  z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
  z = (z ^ z >> 27) * 0x94D049BB133111EB;
  return z ^ z >> 31;
}

/// The first two words of a canonical key's SHA-256.
struct Hash {
  u64 first = 0;
  u64 second = 0;

  auto operator<=>(const Hash&) const = default;  // NOLINT(modernize-use-nullptr): it has no 0

  u64 table(u64 tables) const { return scaled(first, tables); }

  /// Within a table of this many blocks. The two differ, unless there is only one block.
  Candidates candidates(u64 blocks, u64 seed) const {
    const u64 one = scaled(split_mix(first, seed), blocks);
    const u64 other = one + 1 + scaled(split_mix(second, seed), blocks - 1);
    return {one, other - (other >= blocks ? blocks : 0)};
  }
};

Hash hash_of(Sha256& sha, std::string_view canonical_key);

/// One or more rows that have one key, each with its line feed.
struct Entry {
  std::string_view rows;
  Range key;  ///< within `rows`

  std::string_view spelled_key() const { return rows.substr(key.begin, key.size()); }
};

/// Appends the numbers that go before an entry's rows.
void append_entry_head(Bytes& to, u64 rows_bytes, Range key);

/// Takes the next entry off the front of a block's content, if there is one. Survives any bytes: a
/// malformed entry is Status::bad_reply.
std::optional<Entry> take_entry(ByteView& content);

}  // namespace octopir::keyed
