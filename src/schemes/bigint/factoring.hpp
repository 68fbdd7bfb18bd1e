// What the schemes that rest on a modulus N = pq share: its option, its strength, its key, the
// limit on their messages and the cost of their arithmetic.
#pragma once

#include <string_view>

#include "schemes/bigint/modulus.hpp"
#include "schemes/scheme.hpp"

namespace octopir::bigint {

inline constexpr u64 kMaxMessageBytes = kGiB;

Option modulus_option();
u64 read_modulus_bits(const Settings& settings);

/// The level that NIST SP 800-57 gives to a modulus. `problem` completes "the server cannot".
Security security_of(u64 modulus_bits, std::string_view problem);

/// Refuses, at `key`, a `message` of `count` elements that is above kMaxMessageBytes.
void limit_message(const Settings& settings, std::string_view key, std::string_view message,
                   double count, u64 element_bytes, std::string_view remedy);

/// The modulus at the front of a query, which should have `query_bytes` in all. Refuses, as bad
/// input, another size or a modulus that no client would make.
Integer read_modulus(ByteView query, u64 query_bytes, u64 modulus_bytes);

/// A client's key. As a secret it is p, then q, then whatever else the scheme keeps.
struct Factors {
  Factors(Integer first, Integer second);

  /// Two fresh primes that are 3 modulo 4.
  static Factors generate(u64 modulus_bytes);

  /// Refuses, as bad input, a secret that `save` cannot have made with `rest_bytes`.
  static Factors load(const Secret& secret, u64 modulus_bytes, u64 rest_bytes = 0);

  Secret save(ByteView rest = {}) const;

  Integer p;
  Integer q;
  Integer n;
};

/// For Profile::workspace: about what the comb takes for this many bytes of exponents.
u64 comb_bytes(u64 exponent_bytes);

/// For Profile::work: nanoseconds on one core of an AMD Zen 3.
struct Nanoseconds {
  explicit Nanoseconds(u64 modulus_bits);

  double lane;     ///< a product in one lane of the AVX2 kernel
  double product;  ///< a product and its remainder, by GMP
  double power;    ///< secret_power, with an exponent as long as the modulus
  double prime;    ///< a search for a prime as long as the modulus
};

}  // namespace octopir::bigint
