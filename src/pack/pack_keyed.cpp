// Rows are sorted by hash, which brings together first the rows of a key, and then the keys of a
// table. Each table is planned from hashes and sizes alone, and then filled and written.
#include "pack/pack_keyed.hpp"

#include <mutex>

#include "base/log.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "pack/cuckoo.hpp"
#include "pack/placement.hpp"
#include "pack/remarks.hpp"
#include "pack/row_sorter.hpp"
#include "store/writer.hpp"

namespace octopir::keyed {
namespace {

/// All entries, by rising hash, on disk.
class Entries {
 public:
  Entries(KeyRule rule, const fs::path& output) : rule_(rule), bytes_(output), index_(output) {}

  /// Rows come by rising hash.
  void add_row(const Hash& hash, const Entry& row) {
    if (!rows_.empty() && hash != hash_) close_entry();
    if (rows_.empty()) {
      hash_ = hash;
      key_ = row.key;
    } else {
      check_addition(row);
    }
    rows_ += row.rows;
    ++rows;
  }

  void finish() {
    close_entry();
    rows_.shrink_to_fit();
    index_.append(bytes_of_plain(Start{{}, bytes_.size()}));
    index_.flush();
    bytes_.flush();
  }

  /// The entries of one table: their pieces, and where each starts, with the end after the last.
  std::pair<std::vector<Piece>, std::vector<u64>> of_table(u64 table, u64 tables) const {
    const Range keys{first_of_table(table, tables), first_of_table(table + 1, tables)};
    std::vector<Start> starts(keys.size() + 1);
    index_.read(keys.begin, std::span(starts));
    std::vector<Piece> pieces(keys.size());
    std::vector<u64> offsets(starts.size());
    std::ranges::transform(starts, offsets.begin(), &Start::offset);
    for (u64 i = 0; i < keys.size(); ++i) pieces[i] = {starts[i].hash, offsets[i + 1] - offsets[i]};
    return {std::move(pieces), std::move(offsets)};
  }

  const Spill& bytes() const { return bytes_; }

  u64 rows = 0;
  Totals totals;  ///< of each key's rows
  std::string longest_key;
  u64 longest_entry_bytes = 0;

 private:
  struct Start {
    Hash hash;
    u64 offset = 0;
  };

  std::string_view spelled_key() const { return Entry{rows_, key_}.spelled_key(); }

  void check_addition(const Entry& row) {
    if (rows_.size() + row.rows.size() > kMaxRecordBytes) {
      fail(Status::bad_input, "the rows with the key {} exceed the limit of {}; use a finer key",
           excerpt(spelled_key()), human_bytes(kMaxRecordBytes));
    }
    if (canonical_in_row(rule_, spelled_key(), scratch_[0]) !=
        canonical_in_row(rule_, row.spelled_key(), scratch_[1])) {
      fail(Status::bad_input, "the keys {} and {} share 128 bits of their SHA-256; leave one out",
           excerpt(spelled_key()), excerpt(row.spelled_key()));
    }
  }

  void close_entry() {
    index_.append(bytes_of_plain(Start{hash_, bytes_.size()}));
    head_.clear();
    append_entry_head(head_, rows_.size(), key_);
    bytes_.append(head_);
    bytes_.append(bytes_of(rows_));

    longest_entry_bytes = std::max<u64>(longest_entry_bytes, head_.size() + rows_.size());
    if (rows_.size() > totals.longest.bytes) {
      totals.longest.bytes = rows_.size();
      longest_key = excerpt(spelled_key());
    }
    ++totals.items;
    totals.bytes += rows_.size();
    rows_.clear();
  }

  u64 first_of_table(u64 table, u64 tables) const {
    Range left{0, totals.items};
    while (!left.empty()) {
      const u64 middle = left.begin + left.size() / 2;
      Start start;
      index_.read(middle, std::span(&start, 1));
      left = start.hash.table(tables) < table ? Range{middle + 1, left.end}
                                              : Range{left.begin, middle};
    }
    return left.begin;
  }

  KeyRule rule_;
  Spill bytes_;
  Spill index_;  ///< a Start for each entry, and one for the end

  // The entry in the making.
  Hash hash_;
  std::string rows_;
  Range key_;
  Bytes head_;
  std::array<std::string, 2> scratch_;
};

struct TablePlan {
  u64 capacity = 0;
  std::vector<Table> tables;
  u64 blocks = 0;

  u64 block_bytes() const { return capacity + sizeof(BlockChecksum); }
};

/// Nothing, if the blocks would take more than `most_bytes`.
std::optional<TablePlan> plan_with(const Entries& entries, u64 capacity, u64 table_keys,
                                   u64 most_bytes) {
  // A table has whole blocks. With eight or more in each, little is lost to rounding.
  const u64 tables = std::max<u64>(
      1, std::min(entries.totals.items / table_keys, entries.bytes().size() / (8 * capacity)));
  TablePlan plan{capacity, std::vector<Table>(tables)};
  const u64 most_blocks = most_bytes / plan.block_bytes();
  std::atomic<u64> fewest = 0;
  parallel_for(
      tables, [&](u64 i) { fewest += fewest_blocks(entries.of_table(i, tables).first, capacity); });
  if (fewest > most_blocks) return std::nullopt;

  Progress progress("placing keys", entries.bytes().size());
  std::mutex mutex;
  parallel_for(tables, [&](u64 i) {
    const auto [pieces, offsets] = entries.of_table(i, tables);
    plan.tables[i] = Cuckoo(pieces, capacity).find_table();
    const std::scoped_lock lock(mutex);
    plan.blocks += plan.tables[i].blocks;
    progress.advance(offsets.back() - offsets.front());
  });
  if (plan.blocks > most_blocks) return std::nullopt;
  return plan;
}

/// The smallest blocks that are two thirds full. An entry adds 3 bytes to short rows and at most 15
/// to long ones, so the file then stays below twice the rows, plus 16 bytes for each.
TablePlan plan_tables(const Entries& entries, u64 table_keys) {
  // Short entries fill a block well only if it takes several, and its checksum is then 3% of it.
  constexpr u64 kLeastCapacity = 256 - sizeof(BlockChecksum);
  const u64 all_bytes = entries.bytes().size();
  // One block for everything is within this, so the search ends.
  const u64 most_bytes = all_bytes + std::max<u64>(all_bytes / 2, sizeof(BlockChecksum));
  u64 tried = 0;
  // Entries that nearly fill a block fit in only half of the blocks, but pairs of them in 89%.
  for (u64 halves = 2;; ++halves) {
    const u64 capacity =
        std::min(all_bytes, std::max(kLeastCapacity, halves * entries.longest_entry_bytes / 2));
    if (std::exchange(tried, capacity) == capacity) continue;
    if (auto plan = plan_with(entries, capacity, table_keys, most_bytes)) return *std::move(plan);
  }
}

/// A table's entries are read at once if they are few enough bytes, and otherwise one by one.
void write_table(const Entries& entries, const TablePlan& plan, u64 table, u64 first_block,
                 BlockWriter& blocks, Progress& progress) {
  constexpr u64 kMostBytesAtOnce = 16 * kMiB;
  const auto [pieces, offsets] = entries.of_table(table, plan.tables.size());
  const std::optional<Filling> filling = Cuckoo(pieces, plan.capacity).fill(plan.tables[table]);
  if (!filling) throw std::logic_error("a planned table could not be filled again");

  const Range all{offsets.front(), offsets.back()};
  const bool at_once = all.size() <= kMostBytesAtOnce;
  Bytes buffer(at_once ? all.size() : 0);
  entries.bytes().read(all.begin, ByteSpan(buffer));
  for (u64 block = first_block; const std::vector<u64>& held : *filling) {
    u64 at = block++ * plan.block_bytes();
    for (const u64 piece : held) {
      const u64 bytes = pieces[piece].bytes;
      if (!at_once) {
        buffer.resize(bytes);
        entries.bytes().read(offsets[piece], ByteSpan(buffer));
      }
      blocks.put(at, ByteView(buffer).subspan(at_once ? offsets[piece] - all.begin : 0, bytes));
      at += bytes;
      progress.advance(bytes);
    }
  }
}

Entries sort_rows(const std::function<void(const VisitEntry&)>& read_rows, KeyRule rule,
                  const fs::path& output, u64 sort_bytes) {
  RowSorter sorter(output, sort_bytes);
  Sha256 sha;
  std::string scratch;
  u64 bytes = 0;
  read_rows([&](const Entry& row) {
    sorter.add(hash_of(sha, canonical_in_row(rule, row.spelled_key(), scratch)), row);
    bytes += row.rows.size();
  });

  Entries entries(rule, output);
  Progress progress("sorting rows", bytes);
  std::move(sorter).drain([&](const Hash& hash, const Entry& row) {
    entries.add_row(hash, row);
    progress.advance(row.rows.size());
  });
  entries.finish();
  return entries;
}

}  // namespace

void write_database(const std::function<void(const VisitEntry&)>& read_rows, KeyRule rule,
                    const fs::path& output, Budget budget) {
  const Entries entries = sort_rows(read_rows, rule, output, budget.sort_bytes);
  warn_of_outsize_item(entries.totals, "the key " + entries.longest_key);
  const TablePlan plan = plan_tables(entries, budget.table_keys);

  DatabaseWriter writer({.shape = {LayoutKind::keyed, entries.rows, entries.totals.longest.bytes,
                                   plan.blocks, plan.block_bytes(), rule},
                         .keys = entries.totals.items,
                         .tables = plan.tables.size()},
                        output);
  BlockWriter blocks(writer);
  ArrayWriter tables(writer, kTables);
  Progress progress("writing " + output.string(), entries.bytes().size());
  for (u64 i = 0, end = 0; i < plan.tables.size(); ++i) {
    write_table(entries, plan, i, end, blocks, progress);
    end += plan.tables[i].blocks;
    tables.append_as<u64>(end);
    tables.append_as<u64>(plan.tables[i].seed);
  }
  blocks.finish();
  writer.commit();
}

}  // namespace octopir::keyed
