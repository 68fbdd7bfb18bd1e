#include "schemes/bigint/factoring.hpp"

#include <cmath>

#include "base/text.hpp"
#include "kernels/comb/comb.hpp"
#include "schemes/bigint/primes.hpp"

namespace octopir::bigint {

Option modulus_option() {
  return {"modulus_bits",
          "bits of N: a multiple of 64 from 256 to 8192, insecure below 2048 (default 3072)"};
}

u64 read_modulus_bits(const Settings& settings) {
  constexpr auto key = "scheme.modulus_bits";
  const u64 bits = settings.integer(key, 256, 8192).value_or(3072);
  if (bits % 64 != 0)
    settings.refuse(key, "{} is {}; use a multiple of 64, such as {}", key, bits,
                    round_up(bits, 64));
  return bits;
}

Security security_of(u64 modulus_bits, std::string_view problem) {
  Security security{
      .level = modulus_bits >= 3072   ? "128 bits"
               : modulus_bits >= 2048 ? "112 bits"
               : modulus_bits >= 1024 ? "80 bits"
                                      : "under 80 bits",
      .rests_on =
          fmt::format("the server cannot {} for a modulus N of {} bits, as it could by factoring N",
                      problem, modulus_bits)};
  if (modulus_bits < 2048) {
    security.weakness = fmt::format("a modulus of {} bits gives {} of security, and 112 take 2048",
                                    modulus_bits, security.level);
  }
  return security;
}

void limit_message(const Settings& settings, std::string_view key, std::string_view message,
                   double count, u64 element_bytes, std::string_view remedy) {
  const double bytes = count * real(element_bytes);
  if (bytes <= real(kMaxMessageBytes)) return;
  settings.refuse(key, "the {} would take {:.3g} GiB, and the limit is {}; {}", message,
                  bytes / real(kGiB), human_bytes(kMaxMessageBytes), remedy);
}

Integer read_modulus(ByteView query, u64 query_bytes, u64 modulus_bytes) {
  if (query.size() != query_bytes) {
    fail(Status::bad_input, "the query has {} bytes, but its key and ciphertexts should take {}",
         query.size(), query_bytes);
  }
  Integer n = integer_of(query.first(modulus_bytes));
  if (!is_rough(n, 8 * modulus_bytes)) {
    fail(Status::bad_input, "the query's key is not a modulus of {} bits with large factors",
         8 * modulus_bytes);
  }
  return n;
}

Factors::Factors(Integer first, Integer second)
    : p(std::move(first)), q(std::move(second)), n(p * q) {}

Factors Factors::generate(u64 modulus_bytes) {
  return {random_prime(4 * modulus_bytes, 3, 4), random_prime(4 * modulus_bytes, 3, 4)};
}

Factors Factors::load(const Secret& secret, u64 modulus_bytes, u64 rest_bytes) {
  wipe_freed_integers();
  const ByteView bytes = secret.reveal();
  const u64 half = modulus_bytes / 2;
  if (bytes.size() == modulus_bytes + rest_bytes) {
    Factors key(integer_of(bytes.first(half)), integer_of(bytes.subspan(half, half)));
    if (is_rough(key.n, 8 * modulus_bytes)) return key;
  }
  fail(Status::bad_input, "the secret is not this scheme's key of {} bits; make a new query",
       8 * modulus_bytes);
}

Secret Factors::save(ByteView rest) const {
  const u64 half = bit_length(n) / 16;
  Secret secret(2 * half + rest.size());
  write_integer(p, secret.reveal().first(half));
  write_integer(q, secret.reveal().subspan(half, half));
  std::ranges::copy(rest, secret.reveal().subspan(2 * half).begin());
  return secret;
}

// The sieve leaves about one term in 25 bits to be tested.
u64 comb_bytes(u64 exponent_bytes) {
  // Its tables grow with the work up to their limit, and a slab of operands is up to half as much.
  constexpr u64 kLimit = kernels::kCombTableBytes;
  const u64 work = std::min(exponent_bytes, kLimit);
  return std::min(32 * work, kLimit) + std::min(2 * work, kLimit / 2);
}

Nanoseconds::Nanoseconds(u64 modulus_bits)
    : lane(20 + 1150 * std::pow(real(modulus_bits) / 3072, 2)),
      product(150 + 3300 * std::pow(real(modulus_bits) / 3072, 2)),
      power(real(modulus_bits) * product),
      prime(real(modulus_bits) / 25 * power) {}

}  // namespace octopir::bigint
