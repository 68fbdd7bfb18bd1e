// Each table is planned from its entries' hashes and sizes alone. When all are, the payload is
// written in stretches, which need not end where tables do.
#include "pack/pack_keyed.hpp"

#include <numeric>

#include "pack/joint_payload.hpp"
#include "pack/keyed_entries.hpp"

namespace octopir::keyed {
namespace {

struct TablePlan {
  u64 capacity = 0;
  std::vector<Table> tables;
  std::vector<Range> keys;  ///< of each table
  std::vector<u64> ends;    ///< of each table's blocks
  JointSpill places;        ///< a PlacedPiece for each key

  u64 block_bytes() const { return capacity + sizeof(BlockChecksum); }
  Range blocks_of(u64 table) const { return {ends[table] - tables[table].blocks, ends[table]}; }
};

/// Nothing, if the blocks would take more than `most_bytes`.
std::optional<TablePlan> plan_with(const Crew& crew, const Entries& entries, u64 capacity,
                                   u64 table_keys, u64 most_bytes, const fs::path& output) {
  // A table has whole blocks. With eight or more in each, little is lost to rounding.
  const u64 count = std::max<u64>(
      1, std::min(entries.totals.items / table_keys, entries.bytes.size() / (8 * capacity)));
  const u64 most_blocks = most_bytes / (capacity + sizeof(BlockChecksum));
  std::vector<Range> keys(count);
  std::vector<u64> fewest(count);
  const auto survey = [&](u64 i) {
    keys[i] = entries.keys_of(i, count);
    fewest[i] = fewest_blocks(entries.read(keys[i]).pieces, capacity);
  };
  crew.each(count, survey, "sizing tables", entries.bytes.size());
  crew.pool(keys);
  crew.pool(fewest);
  if (std::reduce(fewest.begin(), fewest.end()) > most_blocks) return std::nullopt;

  std::vector<u64> room(count);
  for (u64 i = 0; i < count; ++i) room[i] = keys[i].size() * sizeof(PlacedPiece);
  TablePlan plan{capacity, std::vector<Table>(count), keys, {}, {crew, output, room}};
  const auto place = [&](u64 i) {
    const FilledTable filled = fill_table(entries.read(keys[i]).pieces, capacity);
    plan.tables[i] = filled.table;
    plan.places.write(i, [&](Spill& spill) {
      for (const PlacedPiece& piece : filled.places) spill.append(bytes_of_plain(piece));
    });
  };
  crew.each(count, place, "placing keys", entries.bytes.size());
  plan.places.close(crew);
  crew.pool(plan.tables);
  for (u64 end = 0; const Table& table : plan.tables) plan.ends.push_back(end += table.blocks);
  if (plan.ends.back() > most_blocks) return std::nullopt;
  return plan;
}

/// The smallest blocks that are two thirds full. An entry adds 3 bytes to short rows and at most 15
/// to long ones, so the file then stays below twice the rows, plus 16 bytes for each.
TablePlan plan_tables(const Crew& crew, const Entries& entries, u64 table_keys,
                      const fs::path& output) {
  // Short entries fill a block well only if it takes several, and its checksum is then 3% of it.
  constexpr u64 kLeastCapacity = 256 - sizeof(BlockChecksum);
  const u64 all_bytes = entries.bytes.size();
  // One block for everything is within this, so the search ends.
  const u64 most_bytes = all_bytes + std::max<u64>(all_bytes / 2, sizeof(BlockChecksum));
  u64 tried = 0;
  // Entries that nearly fill a block fit in only half of the blocks, but pairs of them in 89%.
  for (u64 halves = 2;; ++halves) {
    const u64 capacity =
        std::min(all_bytes, std::max(kLeastCapacity, halves * entries.longest_entry_bytes / 2));
    if (std::exchange(tried, capacity) == capacity) continue;
    auto plan = plan_with(crew, entries, capacity, table_keys, most_bytes, output);
    if (plan) return *std::move(plan);
  }
}

/// Puts those of a table's entries that belong in the `wanted` blocks. They are read at once if
/// they are few enough bytes, and otherwise one by one.
void put_table(const Entries& entries, const TablePlan& plan, u64 table, Range wanted,
               BlockWriter& blocks) {
  constexpr u64 kMostBytesAtOnce = 16 * kMiB;
  const auto [pieces, offsets] = entries.read(plan.keys[table]);
  std::vector<PlacedPiece> places(pieces.size());
  plan.places.read(plan.keys[table].begin, std::span(places));

  const Range all{offsets.front(), offsets.back()};
  const bool at_once = all.size() <= kMostBytesAtOnce;
  Bytes buffer(at_once ? all.size() : 0);
  entries.bytes.read(all.begin, ByteSpan(buffer));
  for (u64 at = 0; const auto [place, piece] : places) {
    const u64 block = plan.blocks_of(table).begin + place;
    if (!wanted.contains(block)) continue;
    const u64 bytes = pieces[piece].bytes;
    if (!at_once) {
      buffer.resize(bytes);
      entries.bytes.read(offsets[piece], ByteSpan(buffer));
    }
    at = std::max(at, block * plan.block_bytes());
    blocks.put(at, ByteView(buffer).subspan(at_once ? offsets[piece] - all.begin : 0, bytes));
    at += bytes;
  }
}

/// Makes the blocks that reach into a stretch of the payload, and gives `emit` the stretch alone.
void make_stretch(const Entries& entries, const TablePlan& plan, Range stretch,
                  const std::function<void(ByteView)>& emit) {
  const Range wanted{stretch.begin / plan.block_bytes(), ceil_div(stretch.end, plan.block_bytes())};
  u64 at = wanted.begin * plan.block_bytes();
  BlockWriter blocks(wanted, plan.block_bytes(), [&](ByteView bytes) {
    const Range inside = stretch.overlap({at, at + bytes.size()});
    if (!inside.empty()) emit(bytes.subspan(inside.begin - at, inside.size()));
    at += bytes.size();
  });
  for (u64 table = std::ranges::upper_bound(plan.ends, wanted.begin) - plan.ends.begin();
       table < plan.tables.size() && plan.blocks_of(table).begin < wanted.end; ++table) {
    put_table(entries, plan, table, wanted, blocks);
  }
  blocks.finish();
}

}  // namespace

void write_database(const Crew& crew, const ReadEntries& read_rows, KeyRule rule,
                    const fs::path& output, Budget budget) {
  const Entries entries = sort_entries(crew, read_rows, rule, output, budget.sort_bytes);
  warn_of_outsize_item(entries.totals, "the key " + entries.longest_key);
  const TablePlan plan = plan_tables(crew, entries, budget.table_keys, output);
  const Header header{.shape = {LayoutKind::keyed, entries.rows, entries.totals.longest.bytes,
                                plan.ends.back(), plan.block_bytes(), rule},
                      .keys = entries.totals.items,
                      .tables = plan.tables.size()};

  std::optional<DatabaseWriter> writer;
  crew.on_leader([&] { writer.emplace(header, output); });
  write_jointly(crew, writer, header, output,
                std::bind_front(make_stretch, std::cref(entries), std::cref(plan)));
  crew.on_leader([&] {
    ArrayWriter tables(*writer, kTables);
    for (u64 i = 0; i < plan.tables.size(); ++i) {
      tables.append_as<u64>(plan.ends[i]);
      tables.append_as<u64>(plan.tables[i].seed);
    }
    writer->commit();
  });
}

}  // namespace octopir::keyed
