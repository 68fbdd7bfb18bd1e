#include "schemes/aguilar_gaborit/aguilar_gaborit.hpp"

#include "base/text.hpp"
#include "schemes/aguilar_gaborit/work.hpp"

namespace octopir {
namespace aguilar_gaborit {
namespace {

constexpr const char* kDepthKey = "scheme.recursion";
constexpr const char* kWeakness =
    "it rests on a non-standard lattice problem and has been broken, as its first author reports "
    "(Aguilar-Melchor, Barrier, Fousse and Killijian, XPIR, IACR ePrint 2014/1025, section 1.2)";

Box choose_box(Blocks blocks, const Settings& settings) {
  const std::optional<u64> depth = settings.integer(kDepthKey, 1, kMaxDepth);
  const std::optional<Box> best = cheapest_box(blocks, {1, kMaxDepth + 1});
  if (!best) {
    settings.refuse("scheme.name",
                    "aguilar-gaborit cannot serve {} of {} within its limit of {} for a reply, "
                    "which is at least 6 times a block; use shorter records or another scheme",
                    counted(blocks.count, "block"), human_bytes(blocks.bytes),
                    human_bytes(kMaxReplyBytes));
  }
  if (!depth) return *best;
  if (const std::optional<Box> forced = cheapest_box(blocks, {*depth, *depth + 1})) return *forced;
  settings.refuse(
      kDepthKey,
      "with {} = {}, {} of {} need a reply above the limit of {}: a level decodes at "
      "most {} items, and makes the reply 6 times larger; set it to {}, or leave it out",
      kDepthKey, *depth, counted(blocks.count, "block"), human_bytes(blocks.bytes),
      human_bytes(kMaxReplyBytes), kMaxSide, best->levels.size());
}

Profile describe(Blocks blocks, const Settings& settings) {
  const Box box = choose_box(blocks, settings);
  std::string sides;
  double products = 0;
  for (const Level& level : box.levels) {
    sides += fmt::format("{}{}", sides.empty() ? "" : " x ", level.side);
    products += static_cast<double>(level.groups * level.side) *
                static_cast<double>(level.slices() * kN * 2 * kN);
  }
  return {.parameters = {{"recursion", u64{box.levels.size()}},
                         {"sides", sides},
                         {"blocks_per_item", box.blocks_per_item}},
          .security = {.level = "broken",
                       .rests_on = "the server does not try to find it",
                       .weakness = kWeakness},
          .plaintext_bytes = kSliceBytes,
          .query_bytes = box.query_bytes(),
          .reply_bytes = box.reply_bytes(),
          .stages = stages_of(box),
          .costs = {{"products_16x48_bits", products}},
          .work = work_of(box),
          .geometry = box};
}

}  // namespace
}  // namespace aguilar_gaborit

SchemeType aguilar_gaborit_type() {
  using namespace aguilar_gaborit;
  return {.name = "aguilar-gaborit",
          .summary = "noisy matrices modulo a 48-bit prime; a historical baseline",
          .source = "Aguilar-Melchor, Crespin, Gaborit, Jolivet and Rousseau, 2008",
          .servers = "1",
          .security = kWeakness,
          .insecure = true,
          .options = {{"recursion", fmt::format("levels, each of which makes the reply 6 times "
                                                "larger: 1 to {} (default: the cheapest)",
                                                kMaxDepth)}},
          .describe = describe,
          .make_client = make_client};
}

}  // namespace octopir
