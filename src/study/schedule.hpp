// Every chosen case of a study, checked before the first one runs, with the ranks that will run it.
#pragma once

#include <map>

#include "study/case.hpp"
#include "study/study.hpp"
#include "study/team.hpp"

namespace octopir {

class Schedule {
 public:
  /// Collective; a refusal is a SharedError. With `any_ranks`, a case may have more ranks than the
  /// job, and can then be described but not run.
  Schedule(const Study& study, const World& world, Sources& sources, bool any_ranks);

  const Team& team(u64 k) const { return *entries_.at(k).team; }

  /// For the members of its team alone.
  const Case& job(u64 k) const { return entries_.at(k).job.value(); }

 private:
  struct Entry {
    const Team* team = nullptr;
    std::optional<Case> job;
  };

  std::map<u64, Team> teams_;  ///< by their sizes
  std::map<u64, Entry> entries_;
};

}  // namespace octopir
