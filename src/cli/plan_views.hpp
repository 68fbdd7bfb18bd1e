// A plan, as text for people and as JSON.
#pragma once

#include <cmath>
#include <string>

#include "model/plan.hpp"

namespace octopir::cli {

struct PlanView {
  const model::Scenario& scenario;
  const model::Plan& plan;

  /// In all. With targets they are the winner's, and there are none without a winner.
  std::optional<u64> ranks() const {
    if (!scenario.targets.any()) return scenario.ranks;
    return plan.winner() == nullptr ? std::nullopt : std::optional(plan.winner()->ranks());
  }

  /// Whether this machine could not hold the run that the plan describes.
  bool is_projection() const {
    const model::Machine& node = scenario.node;
    return !node.is_here || ranks().value_or(1) * scenario.threads > node.cores ||
           scenario.database.total_bytes() > node.memory_bytes;
  }

  /// How many times as fast as downloading everything.
  double speedup(const model::Candidate& candidate) const {
    return scenario.download_seconds() / candidate.total();
  }

  /// The keys beyond which one download is quicker than lookups like this one.
  double break_even_keys(const model::Candidate& candidate) const {
    return std::floor(speedup(candidate)) * real(scenario.keys);
  }

  std::string as_text() const;
  std::string as_json() const;
};

}  // namespace octopir::cli
