#include "pack/pack_paged.hpp"

#include "base/log.hpp"
#include "base/text.hpp"
#include "layout/proof.hpp"
#include "pack/paged_plan.hpp"
#include "store/copy.hpp"

namespace octopir::paged {
namespace {

void warn_of_outsize_entry(const EntryTotals& totals, const Shape& shape) {
  constexpr u64 kHarmlessBytes = 16 * kKiB;
  constexpr u64 kOutsizeRatio = 16;
  const u64 longest = totals.longest_content_bytes;
  if (shape.part_bytes > 0 || totals.entries < 2 || longest <= kHarmlessBytes) return;
  const u64 average = (totals.content_bytes - longest) / (totals.entries - 1);
  if (longest <= kOutsizeRatio * average) return;
  warn(fmt::format(
      "{} has {}, where the other records average {}, and sets the cost of every lookup; give "
      "--split, or leave it out",
      shape.key_rule.indices ? fmt::format("record {}", totals.longest_index)
                             : fmt::format("the key {}", totals.longest_key.data()),
      human_bytes(longest), human_bytes(average)));
}

Header header_of(const Description& description, const EntryTotals& totals, const PagePlan& plan) {
  Header header = description.header;
  header.shape.layout = LayoutKind::paged;
  header.shape.record_bytes = totals.longest_record_bytes;
  header.shape.blocks = plan.blocks();
  header.shape.block_bytes = plan.block_bytes;
  header.keys = header.has_keys() ? totals.keys : 0;
  header.tables = plan.ranges();
  header.column_bytes = description.columns.size();
  return header;
}

Bytes blocks_of_batch(const SortedEntries& entries, const PagePlan& plan, Range batch) {
  const std::vector<Piece> pieces = entries.pieces(plan.entries_of(batch));
  const RangeStart& first = plan.starts[batch.begin];
  Bytes bytes(plan.starts[batch.end].offset - first.offset);
  entries.bytes.read(first.offset, ByteSpan(bytes));

  const u64 range_bytes = plan.pages_per_range * plan.block_bytes;
  Bytes blocks(batch.size() * range_bytes);
  for (u64 range = batch.begin; range < batch.end; ++range) {
    const RangeStart& start = plan.starts[range];
    deal_entries(std::span(pieces).subspan(start.entry - first.entry,
                                           plan.entries_of({range, range + 1}).size()),
                 ByteView(bytes).subspan(start.offset - first.offset), seed_of(start.word),
                 plan.block_bytes,
                 ByteSpan(blocks).subspan((range - batch.begin) * range_bytes, range_bytes));
  }
  return blocks;
}

/// Returns the leaves. Only the leader has a `writer`.
std::vector<Digest> write_blocks(const Crew& crew, const std::optional<DatabaseWriter>& writer,
                                 const SortedEntries& entries, const PagePlan& plan,
                                 const fs::path& output) {
  const u64 payload_at =
      crew.leaders(writer ? std::vector{writer->array(kPayload).at} : std::vector<u64>{})[0];
  const File file = crew.open(writer ? writer->path() : fs::path(), output);
  const u64 page = plan.block_bytes - slot_bytes(plan.blocks());
  std::vector<Digest> leaves(plan.blocks());
  const auto write_batch = [&](u64 i) {
    const Bytes blocks = blocks_of_batch(entries, plan, plan.batch(i));
    const Range numbers = plan.batch(i).times(plan.pages_per_range);
    Sha256 sha;
    for (u64 n = numbers.begin; n < numbers.end; ++n) {
      leaves[n] =
          leaf_of(sha, n, ByteView(blocks).subspan((n - numbers.begin) * plan.block_bytes, page));
    }
    const u64 at = payload_at + numbers.begin * plan.block_bytes;
    file.write_at(at, blocks);
    start_flush(file, {at, at + blocks.size()});
  };
  crew.each(plan.batches(), write_batch, "writing " + output.string(),
            plan.blocks() * plan.block_bytes);
  crew.publish(file);
  crew.pool(leaves);
  return leaves;
}

}  // namespace

void write_pages(const Crew& crew, const ReadEntries& read, const Description& description,
                 const fs::path& output, const MakeSignature& sign, PageBudget budget) {
  const Shape& shape = description.header.shape;
  const SortedEntries entries = sort_entries(crew, read, shape, output, budget.sort_bytes);
  warn_of_outsize_entry(entries.totals, shape);
  const PagePlan plan = plan_pages(crew, entries, !shape.key_rule.indices, budget.most_ranges);

  std::optional<DatabaseWriter> writer;
  crew.on_leader([&] {
    writer.emplace(header_of(description, entries.totals, plan), output, description.recipe);
  });
  PagedDirectory directory{
      {}, write_blocks(crew, writer, entries, plan, output), description.columns};
  crew.on_leader([&] {
    for (u64 i = 0; i < plan.ranges(); ++i) directory.ranges.push_back(plan.starts[i].word);
    finish_paged(*writer, directory, sign);
    writer->commit();
  });
}

}  // namespace octopir::paged
