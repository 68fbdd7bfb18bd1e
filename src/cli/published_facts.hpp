// What `info` says of a server, or of a PUBLIC file.
#pragma once

#include "protocol/terms.hpp"

namespace octopir::cli {

struct PublishedFacts {
  struct Entry {
    std::string name;
    u64 bytes = 0;
  };

  const Terms& terms;
  std::vector<Entry> files;  ///< by index; none unless the records have names
  bool checked = false;

  void list_files(const Directory& directory);
  std::string as_json() const;
  std::string as_table() const;
};

}  // namespace octopir::cli
