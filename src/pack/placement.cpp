#include "pack/placement.hpp"

#include "base/log.hpp"
#include "base/text.hpp"
#include "store/container.hpp"

namespace octopir {
namespace {

Totals add_up(Source& source) {
  Totals totals;
  each_item(source, [&](const Item& item) {
    ++totals.items;
    totals.bytes += item.bytes;
    if (item.bytes > totals.longest.bytes) totals.longest = item;
  });
  return totals;
}

}  // namespace

void warn_of_outsize_item(const Totals& totals, const std::string& longest) {
  constexpr u64 kHarmlessBytes = 512;
  constexpr u64 kOutsizeRatio = 16;
  if (totals.items == 1 || totals.longest.bytes <= kHarmlessBytes) return;
  const u64 average = (totals.bytes - totals.longest.bytes) / (totals.items - 1);
  if (totals.longest.bytes <= kOutsizeRatio * average) return;
  warn(fmt::format(
      "{} has {}, where the other records average {}, and sets the cost of every lookup; split it "
      "or leave it out",
      longest, human_bytes(totals.longest.bytes), human_bytes(average)));
}

Plan plan_blocks(Source& source) {
  Plan plan;
  plan.totals = add_up(source);
  Shape& shape = plan.header.shape;
  shape.layout = LayoutKind::packed;
  shape.records = source.names().empty() ? plan.totals.items : source.names().size();
  shape.record_bytes = plan.totals.longest.bytes;
  for (const Name& name : source.names()) plan.header.name_bytes += name.key.size();
  const u64 promised_bytes =
      2 * (plan.totals.bytes + plan.header.name_bytes) + 16 * shape.records + 4 * kMiB;

  // Half-full blocks use up the factor of two, and leave nothing for checksums. A little more room
  // then lets items pair up. The search ends: one block for everything keeps the promise.
  for (u64 spare_bytes = 0;; spare_bytes = std::max<u64>(1, 2 * spare_bytes)) {
    shape.block_bytes = shape.record_bytes + spare_bytes + sizeof(BlockChecksum);
    Placer placer(plan.capacity());
    each_item(source, [&](const Item& item) { placer.place(item.bytes); });
    shape.blocks = placer.blocks();
    plan.shared_blocks = placer.shared_blocks();
    if (!is_valid(plan.header)) {
      fail(Status::bad_input,
           "the input is past the limit of {} of names or {} of blocks; split it",
           human_bytes(kMaxNameBytes), human_bytes(kMaxPayloadBytes));
    }
    if (stored_bytes(plan.header) + kContainerBytes <= promised_bytes) return plan;
  }
}

}  // namespace octopir
