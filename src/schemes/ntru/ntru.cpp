#include "schemes/ntru/ntru.hpp"

#include <cmath>

#include "schemes/ntru/wire.hpp"
#include "schemes/ntru/work.hpp"

namespace octopir::ntru {
namespace {

constexpr const char* kWeakness =
    "its moduli of 160 to 528 bits are overstretched: lattice reduction finds NTRU keys more "
    "easily once q passes about 0.004 n^2.484, which is 22 to 27 bits at these degrees (Ducas and "
    "van Woerden, ePrint 2021/999)";

Figures parameters_of(const Plan& plan) {
  const ParameterSet& set = *plan.set;
  const auto whole = [](double bits) { return static_cast<u64>(std::ceil(bits)); };
  Figures figures{{"mode", plan.mode == Mode::single ? "single" : "bundled"},
                  {"method", plan.tuned() ? "tuned" : "paper"},
                  {"depth", set.depth},
                  {"degree", set.degree},
                  {"modulus_bits", whole(set.modulus_bits(0))},
                  {"slots", set.slots()},
                  {"entries", plan.entries},
                  {"blocks_per_entry", plan.blocks_per_entry},
                  {"group_entries", plan.group_entries()},
                  {"reply_ciphertexts", plan.ciphertexts},
                  {"noise_margin_bits", static_cast<u64>(plan.margin_bits())}};
  // The figures are part of every message's fingerprint, so the default adds none.
  if (plan.moduli == Moduli::dai) figures.emplace_back("moduli", "dai");
  return figures;
}

Profile describe(Blocks blocks, const Settings& settings) {
  const Plan plan(blocks, settings);
  return {
      .parameters = parameters_of(plan),
      .security = {.level = "broken",
                   .rests_on = "nobody runs lattice reduction on the query",
                   .weakness = kWeakness},
      .blocks_per_query = plan.mode == Mode::bundled ? plan.set->slots() : 1,
      .plaintext_bytes = ceil_div(plan.piece_bits, 8),
      .query_bytes = plan.set->leaves() * ciphertext_bytes(*plan.set, 0),
      .reply_bytes = plan.reply_bytes(),
      .stages = {{plan.rows(), plan.entries_per_row() * plan.entry_bytes(), Exchange::sum_u64},
                 {plan.ciphertexts, plan.sum_bytes(), Exchange::concatenate}},
      .costs = {{"ring_products", plan.products()},
                {"table_bytes", plan.table_bytes()},
                {"working_bytes", plan.working_bytes()}},
      .work = work_of(plan),
      .workspace = {.query_bytes = plan.working_bytes() - 2 * plan.ciphertexts * plan.sum_bytes(),
                    .rank_bytes = 8 * kMiB},  // the rings' tables
      .geometry = plan};
}

}  // namespace
}  // namespace octopir::ntru

namespace octopir {

SchemeType ntru_type() {
  return {.name = "ntru",
          .summary = "compares an encrypted index with each row's, under somewhat homomorphic NTRU",
          .source = "Doröz, Sunar and Hammouri 2014",
          .servers = "1",
          .security = fmt::format("broken: {}", ntru::kWeakness),
          .insecure = true,
          .options = {{"mode", "single (default), or bundled: a query carries a batch of indices"},
                      {"method", "tuned (default), or paper: a tree per row, a ciphertext per bit"},
                      {"depth",
                       "3, 4 or 5: the set for 2^8, 2^16 or 2^32 rows (default: the smallest that "
                       "holds the database)"},
                      {"moduli", "doroz (default), or dai: multiples of 24 bits, and as broken"}},
          .describe = ntru::describe,
          .make_client = ntru::make_client};
}

}  // namespace octopir
