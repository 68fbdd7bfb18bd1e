#include "schemes/gentry_ramzan/gentry_ramzan.hpp"

#include <bit>
#include <cmath>

#include "base/text.hpp"
#include "schemes/bigint/factoring.hpp"
#include "schemes/gentry_ramzan/grouping.hpp"

namespace octopir {
namespace gentry_ramzan {
namespace {

using bigint::Items;

constexpr auto kGroups = "scheme.groups";
constexpr u64 kMaxRungs = 4096;

// A server holds log2(places) products of all the prime powers: 80 MB and 360 MB at 3072 bits.
constexpr u64 kDefaultMaxPlaces = u64{1} << 16;
constexpr u64 kMaxPlaces = u64{1} << 18;

/// Between x and 2x there are more than x / 2^kPrimeGapBits primes, for each x that is used.
constexpr u64 kPrimeGapBits = 5;
constexpr u64 kMinDigitBits = 12;

/// Groups are what ranks share, but each lengthens the reply.
u64 default_groups(u64 items) {
  const auto root = static_cast<u64>(std::ceil(std::sqrt(std::sqrt(real(items))) / 2));
  return std::max(root, ceil_div(items, kDefaultMaxPlaces));
}

u64 plaintext_bytes(u64 modulus_bits, u64 digit_bits) {
  return max_hidden_bits(modulus_bits) / (digit_bits + 1) * digit_bits / 8;
}

/// With the shortest primes of which there are enough, since they decode fastest. The groups are
/// settled first, so that a client that is told their number arrives at the same grouping.
Grouping read_grouping(Blocks blocks, const Settings& settings) {
  const u64 bits = bigint::read_modulus_bits(settings);
  const u64 groups =
      settings.integer(kGroups, 1, bigint::kMaxMessageBytes)
          .value_or(default_groups(Items(blocks, plaintext_bytes(bits, kMinDigitBits)).count));
  const auto rungs = settings.integer("scheme.rungs", 1, kMaxRungs);
  for (u64 digit_bits = kMinDigitBits;; ++digit_bits) {
    const Items items(blocks, plaintext_bytes(bits, digit_bits));
    const u64 places = ceil_div(items.count, groups);
    const u64 primes = u64{1} << (digit_bits - kPrimeGapBits);
    if (places <= primes) {
      return {.modulus_bytes = bits / 8,
              .items = items,
              .groups = ceil_div(items.count, places),
              .places = places,
              .digit_bits = digit_bits,
              .digits = ceil_div(8 * items.chunk_bytes, digit_bits),
              .rungs = rungs.value_or(std::max<u64>(1, std::bit_width(items.count - 1)))};
    }
    if (primes == kMaxPlaces) {
      settings.refuse(kGroups, "a group would have {}, and the limit is {}; use at least {}",
                      counted(places, "item"), with_commas(kMaxPlaces),
                      counted(ceil_div(items.count, kMaxPlaces), "group"));
    }
  }
}

void count_work(const Grouping& grouping, Profile& profile) {
  const u64 bits = 8 * grouping.modulus_bytes;
  const bigint::Nanoseconds whole(bits);
  const bigint::Nanoseconds half(bits / 2);
  const double exponents = real(grouping.groups * grouping.items.chunks);
  const double hidden = real(grouping.digits) * (real(grouping.digit_bits) + 0.25);
  const double exponent_bits = exponents * real(grouping.places) * hidden;

  // The comb squares either each exponent's product or each rung, whichever are fewer.
  const double width = std::clamp(std::log2(exponent_bits) - 7, 2.0, 13.0);
  const double per_bit = 1.2 / width + 0.75 / std::max(exponents, real(grouping.rungs));
  const double levels = std::log2(real(grouping.places) + 1);
  profile.costs = {{"exponent_bits", exponent_bits}, {"modular_products", exponent_bits * per_bit}};

  const double sieve = 5 * real(u64{1} << grouping.digit_bits) + 100 * real(grouping.places);
  const double digits = real(grouping.digits * grouping.items.chunks);
  const double steps = 2 * std::sqrt(digits * real(u64{2} << grouping.digit_bits));
  const double splits =
      1.3 * digits * real(grouping.digit_bits) * std::log2(real(grouping.digits) + 1);
  profile.work = {.query = sieve + 2 * half.prime + 2 * real(grouping.rungs) * half.power,
                  .scan = exponent_bits * (per_bit * whole.lane + 0.15 * levels * levels),
                  .repeated = real(grouping.rungs) * 10 * whole.product,
                  .decode = sieve + real(grouping.items.chunks + 2) * 0.6 * half.power +
                            (steps + splits) * half.product};
}

Profile describe(Blocks blocks, const Settings& settings) {
  const Grouping grouping = read_grouping(blocks, settings);
  const Items& items = grouping.items;
  const u64 bits = 8 * grouping.modulus_bytes;
  const bool chosen = settings.has(kGroups) && grouping.groups > 1;
  bigint::limit_message(settings, chosen ? kGroups : "scheme.name", "reply",
                        real(grouping.groups) * real(items.chunks), grouping.modulus_bytes,
                        chosen ? "use fewer groups" : "choose another scheme");

  Profile profile{
      .parameters = {{"modulus_bits", bits},
                     {"groups", grouping.groups},
                     {"rungs", grouping.rungs},
                     {"items", items.count},
                     {"chunks", items.chunks},
                     {"digit_bits", grouping.digit_bits},
                     {"digits", grouping.digits},
                     {"hidden_bits", grouping.hidden_bits()}},
      .security = bigint::security_of(
          bits, fmt::format("tell which prime power below 2^{} divides the order of the group",
                            grouping.hidden_bits())),
      .plaintext_bytes = plaintext_bytes(bits, grouping.digit_bits),
      .query_bytes = grouping.query_bytes(),
      .reply_bytes = grouping.groups * items.chunks * grouping.modulus_bytes,
      .stages = {{.rows = grouping.groups, .row_bytes = grouping.places * items.bytes}}};
  count_work(grouping, profile);
  profile.workspace = {.rank_bytes = bigint::comb_bytes(blocks.total_bytes())};
  profile.geometry = grouping;
  return profile;
}

}  // namespace
}  // namespace gentry_ramzan

SchemeType gentry_ramzan_type() {
  return {.name = "gentry-ramzan",
          .summary = "one exponentiation by the whole database, for the shortest messages",
          .source = "Gentry and Ramzan 2005",
          .servers = "1",
          .security = "128 bits by default, from the phi-hiding assumption",
          .options = {bigint::modulus_option(),
                      {"groups",
                       "parts with a reply each, which ranks share: 1 or more (default: half the "
                       "fourth root of the items)"},
                      {"rungs",
                       "powers of g in a query, which shorten the server's squarings: 1 to 4096 "
                       "(default: log2 of the items)"}},
          .describe = gentry_ramzan::describe,
          .make_client = gentry_ramzan::make_client};
}

}  // namespace octopir
