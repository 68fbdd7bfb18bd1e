// The results file of an earlier run, and whether this run may complete it.
#pragma once

#include <map>

#include "mpi/world.hpp"
#include "study/study.hpp"

namespace octopir {

struct SavedCase {
  bool measured = false;  ///< every pass ran
  std::optional<Error> failure;
  std::string database_digest;
};

/// The cases in the file, by number. Refuses one that another deck or build wrote, or another
/// number of ranks or threads: its times could not be compared with this run's.
std::map<u64, SavedCase> cases_to_resume(const fs::path& path, const Study& study,
                                         const World& world);

/// Fails as bad input, with the `difference` between the file's run and this one.
[[noreturn]] void refuse_to_resume(const fs::path& path, const std::string& difference);

}  // namespace octopir
