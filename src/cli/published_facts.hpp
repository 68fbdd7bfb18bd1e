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

  std::string as_json() const;
  std::string as_table() const;
};

/// It takes the directory only for its files' names, and the hint only to `check` it.
PublishedFacts gather_facts(const Terms& terms, const Downloader& source, bool check,
                            const Settings& wishes);

}  // namespace octopir::cli
