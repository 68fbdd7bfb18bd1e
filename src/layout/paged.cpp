#include "layout/paged.hpp"

#include "base/secret.hpp"
#include "base/text.hpp"
#include "layout/columns.hpp"
#include "layout/key_form.hpp"
#include "layout/paged_entry.hpp"
#include "layout/proof.hpp"
#include "layout/published.hpp"

namespace octopir::paged {
namespace {

static_assert(kMaxHeadBytes + kMaxRanges * sizeof(u64) + kMaxRoots * sizeof(Digest) +
                  kMaxColumnBytes <
              255 * kKiB);

std::string form_of(KeyRule rule, const Target& target) {
  if (rule.indices) return index_form(target.index.value_or(0));
  std::string form;
  put_key_form(rule, target.key.value_or(""), form);
  return form;
}

/// Reads the whole page, wherever the entry is.
std::optional<StoredEntry> find_entry(ByteView page, std::string_view key, u64 part) {
  std::optional<StoredEntry> found;
  std::string scratch;
  while (const std::optional<StoredEntry> entry = StoredEntry::take(page)) {
    if (entry->key(scratch) == key && entry->part() == part) found = entry;
  }
  return found;
}

/// A key of the first page from `start` on that has any. One whose record is split is taken only
/// if no page nearby has another, as a lookup fetches one part by default.
std::string draw_key(const Shape& shape, u64 start, const ReadBlock& read) {
  constexpr u64 kNearby = 256;
  std::optional<std::string> split;
  std::string scratch;
  for (u64 i = 0; i < shape.blocks && (!split || i < kNearby); ++i) {
    const Bytes block = read((start + i) % shape.blocks);
    ByteView page = ByteView(block).first(page_bytes(shape));
    std::vector<StoredEntry> whole;
    while (const auto entry = StoredEntry::take(page)) {
      if (entry->content_bytes() == entry->record_bytes()) {
        whole.push_back(*entry);
      } else if (!split) {
        split = entry->key(scratch);
      }
    }
    if (!whole.empty()) return std::string(whole[random_below(whole.size())].key(scratch));
  }
  if (split) return *split;
  fail(Status::bad_input, "the database has no entries; put some in with `octopir update`");
}

class PagedLayout final : public Layout {
 public:
  std::string_view name() const override { return "paged"; }
  u64 format_version() const override { return 2; }

  bool admits(const Header& header) const override {
    const Shape& shape = header.shape;
    const KeyRule rule = shape.key_rule;
    return header.version > 0 && header.name_bytes == 0 && header.keys <= shape.records &&
           header.tables > 0 && header.tables <= kMaxRanges && shape.blocks % header.tables == 0 &&
           header.column_bytes <= kMaxColumnBytes && shape.block_bytes > slot_bytes(shape.blocks) &&
           (shape.part_bytes == 0 ||
            Range{kMinPartBytes, kMaxRecordBytes + 1}.contains(shape.part_bytes)) &&
           (!rule.indices || (header.keys == 0 && !rule.hex && !rule.ignore_case));
  }

  std::vector<Array> directory_arrays(const Header& header) const override {
    std::vector<Array> arrays{
        {.name = "ranges", .rows = header.tables, .element_bytes = sizeof(u64)},
        {.name = "roots", .rows = tree_count(header.shape.blocks), .columns = sizeof(Digest)}};
    if (header.column_bytes > 0) arrays.push_back({.name = "columns", .rows = header.column_bytes});
    return arrays;
  }

  NamedNumbers own_numbers(const Header& header) const override {
    return {{"keys", header.keys},
            {"tables", header.tables},
            {"key_rule", bits_of(header.shape.key_rule)},
            {"version", header.version},
            {"part_bytes", header.shape.part_bytes},
            {"column_bytes", header.column_bytes}};
  }

  std::string digest_lines(const Header& header) const override {
    return fmt::format("keys {}\nkey_rule {}\nversion {}\npart_bytes {}\n", header.keys,
                       bits_of(header.shape.key_rule), header.version, header.shape.part_bytes);
  }

  bool read_own_numbers(const ReadNumber& read, Header& header) const override {
    header.keys = read("keys");
    header.tables = read("tables");
    header.version = read("version");
    header.shape.part_bytes = read("part_bytes");
    header.column_bytes = read("column_bytes");
    return set_key_rule(header.shape, read("key_rule"));
  }

  u64 blocks_per_lookup() const override { return 1; }
  bool has_indices(const Header& header) const override { return !header.has_keys(); }

  void validate(const Directory& directory) const override {
    for (u64 range = 0, last = 0; range < directory.header().tables; ++range) {
      const u64 start = start_of(directory.element<u64>(kRanges, range));
      if (range == 0 ? start != 0 : start < last) {
        directory.refuse_entry(fmt::format("range {} is out of order", range));
      }
      last = start;
    }
    column_names_in(directory);
  }

  Address address_of(const Directory& directory, const Target& target) const override {
    const Header& header = directory.header();
    const auto word = [&](u64 range) { return directory.element<u64>(kRanges, range); };
    const std::string key = form_of(header.shape.key_rule, target);
    const u64 pages = pages_per_range(header);
    Address address{target, {}, {}};
    Sha256 sha;
    for (u64 part = 0; part < blocks_for(header.shape, target.max_bytes); ++part) {
      const u64 hash = hash_of(sha, key, part).first;
      const u64 range = range_of(hash, header.tables, word);
      address.blocks.push_back(range * pages + page_of(hash, seed_of(word(range)), pages));
    }
    return address;
  }

  /// The directory gives no locations.
  bool holds(const Shape& /*shape*/, const Location& location) const override {
    return location.block == 0 && location.offset == 0 && location.bytes == 0;
  }

  bool proves_blocks() const override { return true; }

  void verify(const Directory& directory, u64 first, ByteView run) const override {
    const Shape& shape = directory.shape();
    u64 wrong = 0;
    for (u64 number = first; number < shape.blocks && !run.empty(); ++number) {
      const ByteView block = run.first(std::min<u64>(run.size(), shape.block_bytes));
      wrong |= block.size() == shape.block_bytes && is_proven(directory, number, block) ? 0 : 1;
      run = run.subspan(block.size());
    }
    for (const u8 padding : run) wrong |= padding;
    if (wrong == 0) return;
    fail(Status::bad_reply,
         "a retrieved page does not match the database's digest: a reply was damaged, or a server "
         "lied");
  }

  std::optional<Bytes> extract(const Shape& shape, const Address& address,
                               std::span<const Bytes> blocks) const override {
    const std::string key = form_of(shape.key_rule, address.target);
    std::vector<std::optional<StoredEntry>> parts;
    for (const ByteView block : blocks) {
      parts.push_back(find_entry(block.first(page_bytes(shape)), key, parts.size()));
    }
    const std::optional<StoredEntry>& first = parts.at(0);
    if (!first) return std::nullopt;
    const u64 bytes = first->record_bytes();
    const u64 allowed = address.target.max_bytes.value_or(shape.part_bytes);
    if (shape.part_bytes > 0 && bytes > allowed)
      throw RecordTooLong(address.target, bytes, allowed);

    std::string record;
    for (const std::optional<StoredEntry>& part : parts) {
      if (part) part->append_content(record);
    }
    if (record.size() != bytes) {
      fail(Status::bad_reply, "the parts of a record do not add up, as they were published");
    }
    return copy_of(bytes_of(record));
  }

  /// Not quite uniformly.
  std::vector<Target> draw(const Shape& shape, u64 count, const ReadBlock& read) const override {
    if (shape.key_rule.indices && shape.part_bytes == 0) return Layout::draw(shape, count, read);
    std::vector<Target> targets(count);
    for (Target& target : targets) {
      std::string form = draw_key(shape, random_below(shape.blocks), read);
      if (shape.key_rule.indices) {
        target.index = index_in(form);
      } else {
        target.key = std::move(form);
      }
    }
    return targets;
  }

  std::string looked_up_by(const Header& header) const override {
    const KeyRule rule = header.shape.key_rule;
    if (rule.indices) return "index";
    return rule.hex ? "hexadecimal key" : rule.ignore_case ? "key, in any letter case" : "key";
  }

  std::string describe_records(const Header& header) const override {
    const Shape& shape = header.shape;
    const std::string longest = counted(shape.record_bytes, "byte");
    const std::string text =
        shape.key_rule.indices || header.keys == shape.records
            ? fmt::format("{} of up to {}", with_commas(shape.records), longest)
            : fmt::format("{} with {}, and up to {} a key", counted(shape.records, "row"),
                          counted(header.keys, "key"), longest);
    return text + (shape.part_bytes > 0 ? ", in parts of " + human_bytes(shape.part_bytes) : "");
  }
};

}  // namespace

keyed::Hash hash_of(Sha256& sha, std::string_view key_form, u64 part) {
  return keyed::hash_of(sha.add(bytes_of(part)), key_form);
}

const Layout& layout() {
  static const PagedLayout only;
  return only;
}

}  // namespace octopir::paged
