#include "pack/keyed_entries.hpp"

#include "base/text.hpp"
#include "pack/joint_sort.hpp"
#include "pack/relay.hpp"
#include "pack/remarks.hpp"

namespace octopir::keyed {
namespace {

/// What the index has for each entry. The offset is among the entries of its bin.
struct Start {
  Hash hash;
  u64 offset = 0;
};

struct BinTotals {
  u64 rows = 0;
  u64 keys = 0;
  u64 rows_bytes = 0;
  u64 longest_rows_bytes = 0;
  u64 longest_entry_bytes = 0;
  std::array<char, 512> longest_key{};  ///< an excerpt
};

/// Joins the rows of each key into an entry.
class EntryMaker {
 public:
  EntryMaker(KeyRule rule, Spill& bytes, Spill& index)
      : rule_(rule), bytes_(bytes), index_(index) {}

  /// Rows come by rising hash.
  void add_row(const Hash& hash, const Entry& row) {
    if (hash != hash_) close_entry();
    if (rows_.empty()) {
      hash_ = hash;
      key_ = row.key;
    } else {
      check_addition(row);
    }
    rows_ += row.rows;
    ++totals_.rows;
  }

  BinTotals finish() && {
    close_entry();
    return totals_;
  }

 private:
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
    if (rows_.empty()) return;
    index_.append(bytes_of_plain(Start{hash_, bytes_.size()}));
    head_.clear();
    append_entry_head(head_, rows_.size(), key_);
    bytes_.append(head_);
    bytes_.append(bytes_of(rows_));

    totals_.longest_entry_bytes =
        std::max<u64>(totals_.longest_entry_bytes, head_.size() + rows_.size());
    if (rows_.size() > totals_.longest_rows_bytes) {
      totals_.longest_rows_bytes = rows_.size();
      totals_.longest_key = {};
      excerpt(spelled_key()).copy(totals_.longest_key.data(), totals_.longest_key.size() - 1);
    }
    ++totals_.keys;
    totals_.rows_bytes += rows_.size();
    rows_.clear();
  }

  KeyRule rule_;
  Spill& bytes_;
  Spill& index_;
  BinTotals totals_;

  // The entry in the making.
  Hash hash_;
  std::string rows_;
  Range key_;
  Bytes head_;
  std::array<std::string, 2> scratch_;
};

/// One thread reads the rows, while another hashes their keys and puts them in bins.
void bin_rows(const ReadEntries& read_rows, KeyRule rule, RowBins& bins) {
  Sha256 sha;
  std::string scratch;
  Relay relay([&](const Entry& row) {
    bins.add(hash_of(sha, canonical_in_row(rule, row.spelled_key(), scratch)), row);
  });
  read_rows([&](const Entry& row) { relay.add(row); });
  relay.finish();
}

void add_up(std::span<const BinTotals> bins, Entries& entries) {
  for (const BinTotals& bin : bins) {
    entries.rows += bin.rows;
    entries.totals.items += bin.keys;
    entries.totals.bytes += bin.rows_bytes;
    entries.longest_entry_bytes = std::max(entries.longest_entry_bytes, bin.longest_entry_bytes);
  }
  const auto longest = std::ranges::max_element(bins, {}, &BinTotals::longest_rows_bytes);
  entries.totals.longest.bytes = longest->longest_rows_bytes;
  entries.longest_key = longest->longest_key.data();
}

}  // namespace

Range Entries::keys_of(u64 table, u64 tables) const {
  const auto first_of = [&](u64 wanted) {
    Range left{0, totals.items};
    while (!left.empty()) {
      const u64 middle = left.begin + left.size() / 2;
      Start start;
      index.read(middle, std::span(&start, 1));
      left = start.hash.table(tables) < wanted ? Range{middle + 1, left.end}
                                               : Range{left.begin, middle};
    }
    return left.begin;
  };
  return {first_of(table), first_of(table + 1)};
}

TableEntries Entries::read(Range keys) const {
  std::vector<Start> starts(keys.size() + (keys.end < totals.items ? 1 : 0));
  index.read(keys.begin, std::span(starts));
  TableEntries table{std::vector<Piece>(keys.size()),
                     std::vector<u64>(keys.size() + 1, bytes.size())};
  std::ranges::transform(starts, table.offsets.begin(), [&](const Start& start) {
    return bytes.start_of(RowBins::bin_of(start.hash)) + start.offset;
  });
  for (u64 i = 0; i < keys.size(); ++i) {
    table.pieces[i] = {starts[i].hash, table.offsets[i + 1] - table.offsets[i]};
  }
  return table;
}

Entries sort_entries(const Crew& crew, const ReadEntries& read_rows, KeyRule rule,
                     const fs::path& output, u64 sort_bytes) {
  std::vector<BinTotals> totals(RowBins::kCount);
  const auto make = [&](u64 bin, const SortBin& sort, Spill& bytes, Spill& index) {
    EntryMaker maker(rule, bytes, index);
    sort(std::bind_front(&EntryMaker::add_row, &maker));
    totals[bin] = std::move(maker).finish();
  };
  SortedRows sorted = sort_jointly(crew, std::bind_front(bin_rows, std::cref(read_rows), rule),
                                   make, output, sort_bytes);
  Entries entries{std::move(sorted.bytes), std::move(sorted.index)};
  crew.pool(totals);
  add_up(totals, entries);
  return entries;
}

}  // namespace octopir::keyed
