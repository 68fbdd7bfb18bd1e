// Lookups in the keyed layout. keyed.cpp has what they share with the packer: keys and entries.
#include <algorithm>

#include "base/secret.hpp"
#include "base/text.hpp"
#include "layout/keyed.hpp"

namespace octopir::keyed {
namespace {

Range blocks_of_table(const Directory& directory, u64 table) {
  const Range blocks{table == 0 ? 0 : directory.element<u64>(kTables, 2 * table - 2),
                     directory.element<u64>(kTables, 2 * table)};
  if (blocks.begin >= blocks.end || blocks.end > directory.shape().blocks) {
    directory.refuse_entry(fmt::format("table {} does not lie within the payload", table));
  }
  return blocks;
}

/// A key of the first block from `start` on that has any, as a user would type it.
std::string random_key(const Shape& shape, u64 start, const ReadBlock& read) {
  for (u64 i = 0; i < shape.blocks; ++i) {
    const u64 number = (start + i) % shape.blocks;
    const Bytes block = read(number);
    ByteView content = checked_content(number, block);
    std::vector<std::string_view> keys;
    while (const auto entry = take_entry(content)) keys.push_back(entry->spelled_key());
    if (keys.empty()) continue;

    const std::string_view spelled = keys[random_below(keys.size())];
    std::string key;
    for (u64 c = 0; c < spelled.size(); c += shape.key_rule.csv && spelled[c] == '"' ? 2 : 1) {
      key += spelled[c];
    }
    return key;
  }
  fail(Status::bad_input, "the database has no entries; pack it again");
}

class KeyedLayout final : public Layout {
 public:
  std::string_view name() const override { return "keyed"; }

  bool admits(const Header& header) const override {
    const Shape& shape = header.shape;
    return shape.block_bytes >= shape.record_bytes + sizeof(BlockChecksum) && !shape.key_rule.hex &&
           !shape.key_rule.indices && header.name_bytes == 0 && header.keys <= shape.records &&
           header.tables > 0 && header.tables <= std::min(header.keys, shape.blocks);
  }

  std::vector<Array> directory_arrays(const Header& header) const override {
    return {{.name = "tables", .rows = header.tables, .columns = 2, .element_bytes = sizeof(u64)}};
  }

  NamedNumbers own_numbers(const Header& header) const override {
    return {{"keys", header.keys},
            {"tables", header.tables},
            {"key_rule", bits_of(header.shape.key_rule)}};
  }

  std::string digest_lines(const Header& header) const override {
    return fmt::format("keys {}\nkey_rule {}\n", header.keys, bits_of(header.shape.key_rule));
  }

  bool read_own_numbers(const ReadNumber& read, Header& header) const override {
    header.keys = read("keys");
    header.tables = read("tables");
    return set_key_rule(header.shape, read("key_rule"));
  }

  u64 blocks_per_lookup() const override { return Candidates().size(); }
  bool has_indices(const Header& /*header*/) const override { return false; }

  void validate(const Directory& directory) const override {
    for (u64 table = 0; table < directory.header().tables; ++table) {
      blocks_of_table(directory, table);
    }
  }

  Address address_of(const Directory& directory, const Target& target) const override {
    Sha256 sha;
    const Hash hash = hash_of(sha, canonical(directory.shape().key_rule, target.key.value_or("")));
    const u64 table = hash.table(directory.header().tables);
    const Range blocks = blocks_of_table(directory, table);
    const u64 seed = directory.element<u64>(kTables, 2 * table + 1);
    const auto [one, other] = hash.candidates(blocks.size(), seed);
    return {target, {}, {blocks.begin + one, blocks.begin + other}};
  }

  /// The directory gives no locations.
  bool holds(const Shape& /*shape*/, const Location& location) const override {
    return location.block == 0 && location.offset == 0 && location.bytes == 0;
  }

  /// A bad block fails the lookup even if the other one has the key. Otherwise a server could spoil
  /// one reply, and learn from the outcome where the key is.
  std::optional<Bytes> extract(const Shape& shape, const Address& address,
                               std::span<const Bytes> blocks) const override {
    const std::string wanted = canonical(shape.key_rule, address.target.key.value_or(""));
    std::string scratch;
    std::optional<Bytes> rows;
    for (u64 b = 0; b < blocks.size(); ++b) {
      ByteView content = checked_content(address.blocks[b], blocks[b]);
      while (const std::optional<Entry> entry = take_entry(content)) {
        if (canonical_in_row(shape.key_rule, entry->spelled_key(), scratch) == wanted) {
          rows = copy_of(bytes_of(entry->rows));
        }
      }
    }
    return rows;
  }

  /// Not quite uniformly. The blocks are read in order.
  std::vector<Target> draw(const Shape& shape, u64 count, const ReadBlock& read) const override {
    std::vector<std::pair<u64, u64>> starts(count);
    for (u64 i = 0; i < count; ++i) starts[i] = {random_below(shape.blocks), i};
    std::ranges::sort(starts);
    std::vector<Target> targets(count);
    for (const auto& [start, i] : starts) targets[i].key = random_key(shape, start, read);
    return targets;
  }

  std::string looked_up_by(const Header& header) const override {
    return header.shape.key_rule.ignore_case ? "key, in any letter case" : "key";
  }

  std::string describe_records(const Header& header) const override {
    return fmt::format("{} with {}, and up to {} a key", counted(header.shape.records, "row"),
                       counted(header.keys, "key"), counted(header.shape.record_bytes, "byte"));
  }
};

}  // namespace

const Layout& layout() {
  static const KeyedLayout only;
  return only;
}

}  // namespace octopir::keyed
