// Lookups with no scheme: the blocks that a layout names are read from the database itself.
#pragma once

#include "store/database.hpp"

namespace octopir::test {

inline Address address_in(const Directory& directory, const Target& target) {
  return layout_of(directory.shape()).address_of(directory, target);
}

/// The index of the file with this name.
inline std::optional<u64> index_of(const Directory& directory, const std::string& name) {
  return address_in(directory, {.key = name}).target.index;
}

inline std::optional<std::string> look_up(const Database& database, const Directory& directory,
                                          const Target& target) {
  const Address address = address_in(directory, target);
  std::vector<Bytes> blocks;
  blocks.reserve(address.blocks.size());
  for (const u64 number : address.blocks) blocks.push_back(database.block(number));
  const auto record = layout_of(directory.shape()).extract(directory.shape(), address, blocks);
  return record ? std::optional(std::string(text_of(*record))) : std::nullopt;
}

}  // namespace octopir::test
