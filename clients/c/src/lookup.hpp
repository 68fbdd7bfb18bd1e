// What is wanted, and afterwards what was found.
#pragma once

#include <map>

#include "client/session.hpp"
#include "layout/columns.hpp"
#include "octopir.h"

namespace octopir::c {

class Journey;

/// What a lookup keeps once it has ended well.
struct Findings {
  /// Fails if any reply was wrong. `results` may be of no target.
  Findings(const Session& session, std::span<const Target> targets, LookupResults results);

  std::vector<Fetched> fetched;
  std::vector<std::string> columns;
  std::map<std::string, std::string> facts;
  std::map<u64, std::vector<NamedRow>> rows;  ///< of the targets whose fields have been read
};

}  // namespace octopir::c

struct octopir_lookup {
  /// Both refuse a lookup that has begun.
  void add(octopir::Target target);
  void begin();

  /// Fails unless there is such a target, and it was found.
  octopir::ByteView record(std::size_t target) const;

  std::vector<octopir::Target> targets;
  bool begun = false;
  std::shared_ptr<octopir::c::Journey> journey;  ///< while a session is carrying it out
  std::optional<octopir::c::Findings> findings;
};
