// The results file of an earlier run, or of one beside this, and whether this run may complete it.
#pragma once

#include "mpi/world.hpp"
#include "results/saved_case.hpp"
#include "store/hdf5.hpp"
#include "study/study.hpp"

namespace octopir {

struct Earlier {
  h5::Handle file;                   ///< in memory, and safe to read
  std::map<u64, std::string> names;  ///< of its cases, by their numbers in this run's deck
};

/// A copy in memory, which is safe to read. Refuses a file that is damaged.
h5::Handle open_results(const fs::path& path);

/// Refuses such a file, and one whose deck has a case that this one lacks. Refuses too one
/// from another build, or number of ranks or threads: its times could not be compared with these.
Earlier open_earlier(const fs::path& path, const Study& study, const World& world);

SavedCase case_in(hid_t group);

}  // namespace octopir
