#include "pack/paged_entries.hpp"

#include "base/text.hpp"
#include "layout/key_form.hpp"
#include "pack/joint_sort.hpp"
#include "pack/relay.hpp"
#include "pack/remarks.hpp"

namespace octopir::paged {
namespace {

StoredEntry only_entry(ByteView bytes) { return StoredEntry::take(bytes).value(); }

/// One thread reads the entries, while another hashes them, and puts their stored form in bins.
void bin_entries(const ReadEntries& read, KeyRule rule, keyed::RowBins& bins) {
  using Numbers = std::array<u32, 2>;  // the part, and the record's size
  struct alignas(128) {                // away from what the reader writes
    Sha256 sha;
    Bytes stored;
  } second;
  keyed::Relay relay([&second, &bins, rule](const keyed::Entry& row) {
    Numbers numbers{};
    std::memcpy(numbers.data(), row.rows.data(), sizeof numbers);
    const Entry entry{row.spelled_key(), row.rows.substr(row.key.end), numbers[0], numbers[1]};
    second.stored.clear();
    append_entry(second.stored, rule, entry);
    bins.add(hash_of(second.sha, entry.key, entry.part), {text_of(second.stored), {}});
  });
  std::string text;
  read([&](const Entry& entry) {
    const Numbers numbers{static_cast<u32>(entry.part), static_cast<u32>(entry.record_bytes)};
    text.assign(text_of(bytes_of_plain(numbers))).append(entry.key).append(entry.content);
    relay.add({text, {sizeof numbers, sizeof numbers + entry.key.size()}});
  });
  relay.finish();
}

/// Joins the entries of each key. Most keys have one, which passes as it is.
class Joiner {
 public:
  Joiner(KeyRule rule, Spill& bytes, Spill& index) : rule_(rule), bytes_(bytes), index_(index) {}

  /// Entries come by rising hash.
  void add(const keyed::Hash& hash, const keyed::Entry& stored) {
    if (first_.empty() || hash != hash_) {
      close();
      hash_ = hash;
      return append(first_, bytes_of(stored.rows));
    }
    if (record_.empty()) {
      key_ = only_entry(first_).key(scratch_);
      only_entry(first_).append_content(record_);
    }
    each_entry(bytes_of(stored.rows), [&](const Entry& next) {
      if (next.key != key_ || !next.is_whole()) {
        fail(Status::bad_input, "the keys {} and {} share 128 bits of their SHA-256; leave one out",
             excerpt(key_), excerpt(next.key));
      }
      join_rows(record_, next.content, key_);
    });
  }

  EntryTotals finish() && {
    close();
    return totals_;
  }

 private:
  void close() {
    if (first_.empty()) return;
    if (!record_.empty()) {
      first_.clear();
      append_entry(first_, rule_, {key_, record_});
      record_.clear();
    }
    const Piece piece{hash_.first, static_cast<u32>(first_.size())};
    index_.append({reinterpret_cast<const u8*>(&piece), sizeof piece});
    bytes_.append(first_);
    count(only_entry(first_));
    first_.clear();
  }

  void count(const StoredEntry& entry) {
    ++totals_.entries;
    totals_.keys += entry.part() == 0 ? 1 : 0;
    totals_.content_bytes += entry.content_bytes();
    totals_.longest_entry_bytes = std::max<u64>(totals_.longest_entry_bytes, entry.bytes().size());
    totals_.longest_content_bytes = std::max(totals_.longest_content_bytes, entry.content_bytes());
    if (entry.record_bytes() <= totals_.longest_record_bytes) return;
    totals_.longest_record_bytes = entry.record_bytes();
    const std::string_view key = entry.key(scratch_);
    totals_.longest_index = index_in(key);
    totals_.longest_key = {};
    excerpt(key).copy(totals_.longest_key.data(), totals_.longest_key.size() - 1);
  }

  KeyRule rule_;
  Spill& bytes_;
  Spill& index_;
  EntryTotals totals_;

  // The entry in the making. The last two are used once it has a second row.
  keyed::Hash hash_;
  Bytes first_;
  std::string key_;
  std::string record_;
  std::string scratch_;
};

EntryTotals sum_of(std::span<const EntryTotals> bins) {
  EntryTotals sum = *std::ranges::max_element(bins, {}, &EntryTotals::longest_record_bytes);
  sum.entries = sum.keys = sum.content_bytes = 0;
  for (const EntryTotals& bin : bins) {
    sum.entries += bin.entries;
    sum.keys += bin.keys;
    sum.content_bytes += bin.content_bytes;
    sum.longest_entry_bytes = std::max(sum.longest_entry_bytes, bin.longest_entry_bytes);
    sum.longest_content_bytes = std::max(sum.longest_content_bytes, bin.longest_content_bytes);
  }
  return sum;
}

SortedEntries sort_and_join(const Crew& crew, const ReadEntries& read, KeyRule rule,
                            const fs::path& output, u64 sort_bytes) {
  std::vector<EntryTotals> totals(keyed::RowBins::kCount);
  const auto make = [&](u64 bin, const keyed::SortBin& sort, Spill& bytes, Spill& index) {
    Joiner joiner(rule, bytes, index);
    sort(std::bind_front(&Joiner::add, &joiner));
    totals[bin] = std::move(joiner).finish();
  };
  keyed::SortedRows sorted = keyed::sort_jointly(
      crew, std::bind_front(bin_entries, std::cref(read), rule), make, output, sort_bytes);
  crew.pool(totals);
  return {std::move(sorted.bytes), std::move(sorted.index), sum_of(totals)};
}

void read_again(const SortedEntries& sorted, const VisitEntry& visit) {
  const u64 step = std::max<u64>(1, 4 * kMiB / sorted.totals.longest_entry_bytes);
  for (u64 first = 0, at = 0; first < sorted.totals.entries; first += step) {
    u64 size = 0;
    for (const Piece piece :
         sorted.pieces({first, std::min(first + step, sorted.totals.entries)})) {
      size += piece.bytes;
    }
    Bytes bytes(size);
    sorted.bytes.read(std::exchange(at, at + size), ByteSpan(bytes));
    each_entry(bytes, visit);
  }
}

}  // namespace

std::vector<Piece> SortedEntries::pieces(Range numbers) const {
  std::vector<Piece> read(numbers.size());
  index.read(numbers.begin, std::span(read));
  return read;
}

SortedEntries sort_entries(const Crew& crew, const ReadEntries& read, const Shape& shape,
                           const fs::path& output, u64 sort_bytes) {
  SortedEntries joined = sort_and_join(crew, read, shape.key_rule, output, sort_bytes);
  if (shape.part_bytes == 0 || joined.totals.longest_content_bytes <= shape.part_bytes) {
    return joined;
  }
  // Only now is it known how long the rows of a key are, and each part has a hash of its own.
  const auto read_parts = [&](const VisitEntry& visit) {
    read_again(joined, [&](const Entry& entry) { each_part(entry, shape.part_bytes, visit); });
  };
  return sort_and_join(crew, read_parts, shape.key_rule, output, sort_bytes);
}

void each_entry(ByteView entries, const VisitEntry& visit) {
  std::string key;
  std::string content;
  while (const std::optional<StoredEntry> entry = StoredEntry::take(entries)) {
    content.clear();
    entry->append_content(content);
    visit({entry->key(key), content, entry->part(), entry->record_bytes()});
  }
}

void join_rows(std::string& record, std::string_view rows, std::string_view key) {
  if (record.size() + rows.size() > kMaxRecordBytes) {
    fail(Status::bad_input, "the rows with the key {} exceed the limit of {}; use a finer key",
         excerpt(key), human_bytes(kMaxRecordBytes));
  }
  record += rows;
}

}  // namespace octopir::paged
