#include "schemes/dj/dj.hpp"

#include <bit>

#include "base/text.hpp"
#include "schemes/bigint/factoring.hpp"
#include "schemes/dj/paper_model.hpp"
#include "schemes/dj/subtree.hpp"
#include "schemes/dj/work.hpp"

namespace octopir {
namespace dj {
namespace {

constexpr u64 kMinModulusBits = 256;
constexpr u64 kMaxModulusBits = 8192;
constexpr u64 kMaxMessageBytes = kGiB;
constexpr u64 kMaxItems = u64{1} << 48;  ///< so that no size overflows

u64 read_modulus_bits(const Settings& settings) {
  constexpr auto key = "scheme.modulus_bits";
  const u64 bits = settings.integer(key, kMinModulusBits, kMaxModulusBits).value_or(3072);
  if (bits % 64 != 0)
    settings.refuse(key, "{} is {}; use a multiple of 64, such as {}", key, bits,
                    round_up(bits, 64));
  return bits;
}

u64 read_arity(const Settings& settings) {
  const u64 arity = settings.integer("scheme.arity", 2, 16).value_or(8);
  if (!std::has_single_bit(arity))
    settings.refuse("scheme.arity", "scheme.arity is {}; choose 2, 4, 8 or 16", arity);
  return arity;
}

/// A subtree that is larger than the database becomes the database.
u64 read_subtree(const Settings& settings, const Items& items, u64 modulus_bits, u64 arity) {
  const auto given = settings.integer("scheme.subtree", 1, kMaxItems);
  const u64 subtree =
      std::min(given ? *given : default_subtree(items, modulus_bits, arity), items.count);
  if (subtree > kMaxMessageBytes / (items.chunks * modulus_bits / 4)) {
    settings.refuse(
        "scheme.subtree",
        "a collapsed subtree of {} would take more than {} on every rank; use a smaller "
        "scheme.subtree",
        counted(subtree, "item"), human_bytes(kMaxMessageBytes));
  }
  return subtree;
}

void check_limits(const Items& items, const Settings& settings) {
  if (items.bytes > kMaxMessageBytes / 4 || items.count > kMaxItems / items.chunks) {
    settings.refuse("scheme.name",
                    "Damgård–Jurik serves at most 2^48 plaintexts, in blocks of at most {}; choose "
                    "another scheme",
                    human_bytes(kMaxMessageBytes / 4));
  }
}

void check_limits(const Tree& tree, const Settings& settings) {
  const u64 bits = 8 * tree.modulus_bytes;
  if (tree.levels.size() > max_levels(bits)) {
    settings.refuse("scheme.arity",
                    "the tree would have {} levels, and the limit on depth is {} at {} bits; use a "
                    "higher scheme.arity, or dj-hybrid with a smaller scheme.subtree",
                    tree.levels.size(), max_levels(bits), bits);
  }
  if (tree.query_bytes() > kMaxMessageBytes) {
    settings.refuse("scheme.subtree",
                    "the query would take {}, and the limit is {}; use a larger scheme.subtree",
                    human_bytes(tree.query_bytes()), human_bytes(kMaxMessageBytes));
  }
  if (tree.reply_bytes() > kMaxMessageBytes) {
    settings.refuse("scheme.name",
                    "the reply would take {}, and the limit is {}; use shorter records, or "
                    "dj-hybrid with a smaller scheme.subtree",
                    human_bytes(tree.reply_bytes()), human_bytes(kMaxMessageBytes));
  }
}

Security security_of(u64 modulus_bits) {
  Security security{
      .level = modulus_bits >= 3072   ? "128 bits"
               : modulus_bits >= 2048 ? "112 bits"
               : modulus_bits >= 1024 ? "80 bits"
                                      : "under 80 bits",
      .rests_on = fmt::format("the server cannot tell Nth powers from other residues "
                              "for a modulus N of {} bits, as it could by factoring N",
                              modulus_bits)};
  if (modulus_bits < 2048) {
    security.weakness = fmt::format("a modulus of {} bits gives {} of security, and 112 take 2048",
                                    modulus_bits, security.level);
  }
  return security;
}

Figures parameters_of(const Tree& tree) {
  Figures all{{"modulus_bits", 8 * tree.modulus_bytes},
              {"arity", tree.arity},
              {"method", tree.method == Method::tuned ? "tuned" : "paper"}};
  if (tree.hybrid()) {
    all.emplace_back("subtree", tree.levels[0].nodes);
    all.emplace_back("subtrees", tree.levels[0].children);
  }
  all.emplace_back("depth", tree.depth());
  all.emplace_back("items", tree.items.count);
  all.emplace_back("chunks", tree.items.chunks);
  return all;
}

template <bool kHybrid>
Profile describe(Blocks blocks, const Settings& settings) {
  const u64 bits = read_modulus_bits(settings);
  const u64 arity = read_arity(settings);
  const bool paper = settings.choice("scheme.method", {"tuned", "paper"}) == "paper";
  const Items items(blocks, bits / 8 - 1);  // a plaintext of so many bytes is always below N
  check_limits(items, settings);
  const Tree tree(items, bits, arity, kHybrid ? read_subtree(settings, items, bits, arity) : 0,
                  paper ? Method::paper : Method::tuned);
  check_limits(tree, settings);

  return {.parameters = parameters_of(tree),
          .security = security_of(bits),
          .plaintext_bytes = tree.modulus_bytes - 1,
          .key_bytes = tree.modulus_bytes,
          .query_bytes = tree.query_bytes(),
          .reply_bytes = tree.reply_bytes(),
          .stages = tree.stages(),
          .selectors = tree.selectors(),
          .costs = costs_of(tree),
          .work = work_of(tree),
          .workspace = {.rank_bytes = bigint::comb_bytes(blocks.total_bytes())},
          .geometry = tree};
}

}  // namespace
}  // namespace dj

SchemeType dj_tree_type() {
  return {
      .name = "dj-tree",
      .summary = "a tree of Damgård–Jurik encryptions, for very short messages",
      .source = "Lipmaa 2009; Ünal and Savaş",
      .servers = "1",
      .security = "128 bits by default, from decisional composite residuosity",
      .options = {{"modulus_bits",
                   "bits of N: a multiple of 64 from 256 to 8192, insecure below 2048 "
                   "(default 3072)"},
                  {"arity", "children of a node: 2, 4, 8 or 16 (default 8)"},
                  {"method", "tuned, or paper for one exponentiation a factor (default tuned)"}},
      .describe = dj::describe<false>,
      .make_client = dj::make_client};
}

SchemeType dj_hybrid_type() {
  SchemeType type = dj_tree_type();
  type.name = "dj-hybrid";
  type.summary = "dj-tree on subtrees that are first collapsed into one, for less work";
  type.source = "Ünal and Savaş";
  type.options.push_back({"subtree", "items to a subtree: 1 or more (default from a cost model)"});
  type.describe = dj::describe<true>;
  return type;
}

}  // namespace octopir
