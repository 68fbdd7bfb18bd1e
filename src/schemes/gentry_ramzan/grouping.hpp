// What client and server agree on.
#pragma once

#include "schemes/bigint/integer.hpp"
#include "schemes/bigint/items.hpp"
#include "schemes/profile.hpp"

namespace octopir::gentry_ramzan {

using bigint::Integer;

/// The items fall into groups, and each chunk of each group makes one exponent and one residue of
/// the reply. Place i of every group has the prime power pi_i = p_i^digits, where p_0, p_1, ... are
/// the primes above 2^digit_bits. All of them are below twice that.
struct Grouping {
  u64 modulus_bytes;
  bigint::Items items;
  u64 groups;
  u64 places;  ///< items in a group
  u64 digit_bits;
  u64 digits;
  u64 rungs;  ///< the query has g^(2^(kW)) for each k below this

  u64 query_bytes() const { return (1 + rungs) * modulus_bytes; }
  u64 hidden_bits() const { return digits * (digit_bits + 1); }  ///< of any pi_i, at most
};

/// The most bits that pi_i may have. Coppersmith's method factors N given a divisor of p - 1 above
/// N^(1/4), and the server can try each pi_i and guess missing bits. So it has to guess as many as
/// the security level.
u64 max_hidden_bits(u64 modulus_bits);

/// The primes of a group's places.
struct Primes {
  explicit Primes(const Grouping& grouping);

  std::vector<u32> each;
  Integer product;
  u64 rung_bytes;  ///< W / 8: of the part of an exponent that one rung takes
};

}  // namespace octopir::gentry_ramzan
