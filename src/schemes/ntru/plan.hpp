// How one database maps onto the circuit. All of it is public, and part of the message format.
#pragma once

#include "config/settings.hpp"
#include "schemes/ntru/parameters.hpp"
#include "schemes/profile.hpp"

namespace octopir::ntru {

enum class Mode { single, bundled };
enum class Method { tuned, paper };

/// The limits on a query's reply and on its tables.
inline constexpr u64 kMaxReplyBytes = 256 * kMiB;
inline constexpr u64 kMaxTableBytes = 2 * kGiB;

/// The tuned method holds the selectors of this many groups at a time.
inline constexpr u64 kGroupsAtOnce = 32;

/// The circuit selects one of `entries`, and returns it in `ciphertexts` pieces:
///
///              an entry                          a piece of it
///   paper      a block                           1 bit, in a slot
///   bundled    a block                           lambda bits, as a slot's field element
///   single     as many blocks as fill a piece    n bits, as coefficients
struct Plan {
  /// Refuses a shape beyond the limits.
  Plan(Blocks database, const Settings& settings);

  const ParameterSet* set = nullptr;
  Mode mode = Mode::single;
  Method method = Method::tuned;
  Moduli moduli = Moduli::doroz;
  Blocks blocks;

  u64 blocks_per_entry = 1;
  u64 entries = 0;
  u64 piece_bits = 0;
  u64 ciphertexts = 0;

  /// An entry's number is `low_bits` for its place in a group, under `high_bits` for the group.
  /// Each part goes to one half of the circuit's leaves.
  u64 low_bits = 0;
  u64 high_bits = 0;

  bool tuned() const { return method == Method::tuned; }
  u64 entry_bytes() const { return blocks_per_entry * blocks.bytes; }
  u64 group_entries() const { return u64{1} << low_bits; }
  u64 reply_bytes() const;

  /// What ranks may split: the paper's single mode packs a slotful of entries into each product.
  u64 entries_per_row() const { return !tuned() && mode == Mode::single ? set->slots() : 1; }
  u64 rows() const { return ceil_div(entries, entries_per_row()); }

  /// The level at which rows are added. Wherever data multiplies the noise, the last switch waits
  /// until after that.
  u64 summed_level() const { return set->depth - (tuned() || mode == Mode::single ? 1 : 0); }

  /// Bit i of the result is what leaf i compares, for this entry. Leaves that are not needed get 0.
  u64 leaves_of(u64 entry) const;

  /// What the tuned method's tables take for one query, on each rank.
  u64 table_bytes() const;

  /// What ranks exchange for each reply ciphertext.
  u64 sum_bytes() const { return set->primes_at(summed_level()) * set->degree * sizeof(u64); }

  /// A query's tables and leaves, and its sums, as spectra and then as words to exchange.
  u64 working_bytes() const;

  /// The ring products of one answer on one rank, a product by a plaintext included.
  u64 products() const;

  /// A bound on log2 of a reply's noise, whatever the database holds.
  double noise_bits() const;

  /// How far that is below what decryption accepts.
  double margin_bits() const { return set->modulus_bits(set->depth) - 2 - noise_bits(); }

 private:
  void lay_out(const ParameterSet& chosen);
  u64 max_entries() const;
  void split_index();
};

/// Below the top of the circuit, the lower half of the leaves takes this many of a node's `bits`.
constexpr u64 lower_share(u64 bits) { return (bits + 1) / 2; }

}  // namespace octopir::ntru
