#include "layout/directory_reader.hpp"

#include "base/error.hpp"
#include "layout/keyed.hpp"

namespace octopir {

DirectoryReader::DirectoryReader(const Header& header, std::string shown_as, Read read)
    : header_(header),
      arrays_(arrays_of(header)),
      shown_as_(std::move(shown_as)),
      read_(std::move(read)) {}

Location DirectoryReader::locate(u64 index) const {
  const Shape& shape = header_.shape;
  if (shape.layout == Layout::keyed) {
    fail(Status::bad_input, "{} has keys in place of indices; ask for a key", shown_as_);
  }
  if (index >= shape.records) {
    fail(Status::bad_input, "{} has no record {}; the last is {}", shown_as_, index,
         shape.records - 1);
  }
  if (shape.layout == Layout::fixed) return {index, 0, shape.block_bytes};

  const u64 offset = element(kOffsets, index);
  const Location location{offset / shape.block_bytes, offset % shape.block_bytes,
                          element(kLengths, index)};
  if (!lies_in_a_block(shape, location)) {
    fail_damaged(fmt::format("record {} does not lie within a block", index));
  }
  return location;
}

std::optional<u64> DirectoryReader::find(std::string_view key) const {
  for (Range left{0, names()}; !left.empty();) {
    const u64 middle = left.begin + left.size() / 2;
    const int order = key.compare(name(middle, key.size() + 1));
    if (order == 0) return middle;
    left = order < 0 ? Range{left.begin, middle} : Range{middle + 1, left.end};
  }
  return std::nullopt;
}

Candidates DirectoryReader::candidates(std::string_view key) const {
  if (header_.tables == 0) throw std::logic_error("only the keyed layout has candidate blocks");
  Sha256 sha;
  const keyed::Hash hash = keyed::hash_of(sha, keyed::canonical(header_.shape.key_rule, key));
  const u64 table = hash.table(header_.tables);
  const Range blocks = blocks_of_table(table);
  Candidates found = hash.candidates(blocks.size(), element(kTables, 2 * table + 1));
  for (u64& block : found) block += blocks.begin;
  return found;
}

std::string DirectoryReader::name(u64 index, u64 most_bytes) const {
  const Range bytes{index == 0 ? 0 : element(kNameEnds, index - 1), element(kNameEnds, index)};
  if (bytes.begin >= bytes.end || bytes.end > header_.name_bytes) {
    fail_damaged(fmt::format("the name of record {} does not lie within the names", index));
  }
  Bytes start(std::min(bytes.size(), most_bytes));
  read_(kNames, bytes.begin, start);
  return std::string(text_of(start));
}

void DirectoryReader::validate() const {
  for (u64 table = 0; table < header_.tables; ++table) blocks_of_table(table);
  if (header_.shape.layout != Layout::packed) return;
  for (u64 index = 0; index < header_.shape.records; ++index) locate(index);
  std::string last;
  for (u64 index = 0; index < names(); ++index) {
    std::string next = name(index);
    if (next <= last) fail_damaged(fmt::format("the name of record {} is out of order", index));
    last = std::move(next);
  }
}

u64 DirectoryReader::element(ArrayIndex array, u64 index) const {
  const u64 width = arrays_.at(array).element_bytes;
  u64 value = 0;
  read_(array, index * width, {reinterpret_cast<u8*>(&value), width});
  return value;
}

Range DirectoryReader::blocks_of_table(u64 table) const {
  const Range blocks{table == 0 ? 0 : element(kTables, 2 * table - 2), element(kTables, 2 * table)};
  if (blocks.begin >= blocks.end || blocks.end > header_.shape.blocks) {
    fail_damaged(fmt::format("table {} does not lie within the payload", table));
  }
  return blocks;
}

void DirectoryReader::fail_damaged(std::string_view cause) const {
  fail(Status::bad_input, "{} is damaged: {}; make or copy it again", shown_as_, cause);
}

}  // namespace octopir
