#include "schemes/ntru/plan.hpp"

#include <cmath>

#include "base/text.hpp"
#include "schemes/ntru/wire.hpp"

namespace octopir::ntru {
namespace {

u64 two_to(u64 bits) { return u64{1} << bits; }

/// Shares the `bits` of `value` out between `leaves` leaves.
u64 spread(u64 value, u64 bits, u64 leaves) {
  if (leaves == 1) return value;
  const u64 low = lower_share(bits);
  return spread(value & (two_to(low) - 1), low, leaves / 2) |
         spread(value >> low, bits - low, leaves / 2) << leaves / 2;
}

/// The selectors in the two tables from which those of `bits` bits are made.
u64 factors_of(u64 bits) { return two_to(lower_share(bits)) + two_to(bits - lower_share(bits)); }

/// The products that fill those tables, whose entries are at `level`, and the tables below them.
u64 products_below(u64 bits, u64 level) {
  if (level == 0) return 0;
  const u64 low = lower_share(bits);
  return factors_of(bits) + products_below(low, level - 1) + products_below(bits - low, level - 1);
}

}  // namespace

Plan::Plan(Blocks database, const Settings& settings) : blocks(database) {
  if (settings.choice("scheme.mode", {"single", "bundled"}) == "bundled") mode = Mode::bundled;
  if (settings.choice("scheme.method", {"tuned", "paper"}) == "paper") method = Method::paper;
  if (settings.choice("scheme.moduli", {"doroz", "dai"}) == "dai") moduli = Moduli::dai;
  const auto sets = parameter_sets(moduli);
  const auto depth = settings.integer("scheme.depth", sets.front().depth, sets.back().depth);
  for (const ParameterSet& candidate : sets) {
    lay_out(candidate);
    if (depth ? candidate.depth == *depth : entries <= max_entries()) break;
  }

  if (entries > max_entries()) {
    const bool deepest = set == &sets.back();
    settings.refuse(depth ? "scheme.depth" : "scheme.name",
                    "ntru at depth {} holds at most {} of {}{}, and the database has {}; {}",
                    set->depth, counted(max_entries() * blocks_per_entry, "block"),
                    human_bytes(blocks.bytes),
                    deepest && tuned() ? " with tables of " + human_bytes(kMaxTableBytes) : "",
                    with_commas(blocks.count),
                    deepest ? "split the database" : "raise scheme.depth, or leave it out");
  }
  const u64 max_bytes = kMaxReplyBytes / ciphertext_bytes(*set, set->depth) * piece_bits / 8;
  if (blocks.bytes > max_bytes) {
    settings.refuse("scheme.name",
                    "ntru's reply would pass its limit of {}: with these options a block has at "
                    "most {}, and the database's have {}; use shorter records{}",
                    human_bytes(kMaxReplyBytes), counted(max_bytes, "byte"),
                    with_commas(blocks.bytes),
                    tuned() && mode == Mode::single ? "" : ", or mode single with method tuned");
  }
  ciphertexts = ceil_div(8 * entry_bytes(), piece_bits);
  split_index();
}

void Plan::lay_out(const ParameterSet& chosen) {
  set = &chosen;
  piece_bits = !tuned() ? 1 : mode == Mode::bundled ? set->slot_bits : set->degree / 8 * 8;
  const bool shared = tuned() && mode == Mode::single;
  blocks_per_entry = shared ? std::max<u64>(1, piece_bits / 8 / blocks.bytes) : 1;
  entries = ceil_div(blocks.count, blocks_per_entry);
}

u64 Plan::max_entries() const {
  if (!tuned()) return two_to(set->leaves());
  Plan trial = *this;
  u64 bits = 0;
  for (trial.low_bits = 0; trial.low_bits <= set->leaves() / 2; ++trial.low_bits) {
    for (trial.high_bits = 0; trial.high_bits <= set->leaves() / 2; ++trial.high_bits) {
      if (trial.table_bytes() > kMaxTableBytes) break;
      bits = std::max(bits, trial.low_bits + trial.high_bits);
    }
  }
  return two_to(bits);
}

/// Doubling the groups' size doubles the table, and halves the work that is done for each group.
/// That is worth the memory only if it saves a sixteenth of the products.
void Plan::split_index() {
  const auto bits = static_cast<u64>(std::bit_width(entries - 1));
  const u64 half = set->leaves() / 2;
  low_bits = lower_share(bits);
  high_bits = bits - low_bits;
  if (!tuned()) return;

  Plan trial = *this;
  u64 to_beat = ~u64{0};
  for (u64 low = bits - std::min(bits, half); low <= std::min(bits, half); ++low) {
    trial.low_bits = low;
    trial.high_bits = bits - low;
    if (trial.table_bytes() > kMaxTableBytes || trial.products() > to_beat) continue;
    to_beat = trial.products() - trial.products() / 16;
    *this = trial;
  }
}

u64 Plan::reply_bytes() const { return ciphertexts * ciphertext_bytes(*set, set->depth); }

u64 Plan::leaves_of(u64 entry) const {
  const u64 half = set->leaves() / 2;
  const u64 group = entry >> low_bits & (two_to(high_bits) - 1);
  return spread(entry & (group_entries() - 1), low_bits, half) | spread(group, high_bits, half)
                                                                     << half;
}

u64 Plan::table_bytes() const {
  if (!tuned()) return 0;
  const u64 primes = set->primes_at(summed_level());
  const u64 length = mode == Mode::single ? set->points() : set->degree;
  const u64 spectra = std::min(kGroupsAtOnce, two_to(high_bits)) * primes +
                      (factors_of(low_bits) + factors_of(high_bits)) * (primes + 1);
  return sizeof(u32) * (group_entries() * primes * length + spectra * set->points());
}

u64 Plan::working_bytes() const {
  return table_bytes() + set->leaves() * set->primes.size() * set->degree * sizeof(u32) +
         2 * ciphertexts * sum_bytes();
}

u64 Plan::products() const {
  if (!tuned()) return rows() * (set->leaves() - 1 + (mode == Mode::single ? ciphertexts : 0));
  const u64 groups = ceil_div(entries, group_entries());
  const u64 tables = group_entries() + groups + products_below(low_bits, set->depth - 2) +
                     products_below(high_bits, set->depth - 2);
  return tables + ciphertexts * (groups + (mode == Mode::single ? entries : 0));
}

/// A reply is a sum of selectors, each times a power of x: one for each set bit of the rows'
/// plaintexts. At worst every bit is set, and the noises all add up.
double Plan::noise_bits() const {
  const u64 plaintext_bits = mode == Mode::single ? set->degree : piece_bits;
  const double growth = std::log2(static_cast<double>(rows() * plaintext_bits));
  if (summed_level() == set->depth) return set->selector_bits + growth;
  // The one switch scales the sum down, and adds no more noise than it does to one selector.
  return std::log2(std::exp2(set->product_bits + growth - kCutBits) +
                   std::exp2(set->selector_bits));
}

}  // namespace octopir::ntru
