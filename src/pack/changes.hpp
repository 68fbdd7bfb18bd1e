// From the files of an update to the entries that it removes and adds.
#pragma once

#include "pack/update.hpp"

namespace octopir::paged {

/// It takes the place of any entry with this key and part.
struct Change {
  u64 hash = 0;
  std::string key;
  u64 part = 0;
  Bytes entry;  ///< as it is stored; empty if nothing takes that place
};

struct Changes {
  std::vector<Change> entries;  ///< by rising hash
  Header header;                ///< the old one, with new counts
  Findings findings;
};

/// It may spill beside `output`.
Changes read_changes(const DatabaseFile& old, const UpdateOptions& options, const fs::path& output);

}  // namespace octopir::paged
