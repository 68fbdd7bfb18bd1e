// A case as a short table for people.
#pragma once

#include "study/experiment.hpp"

namespace octopir {

/// Of one or more values.
double median(std::vector<double> values);

/// "wrong replies from servers 1 and 3".
std::string describe_suspects(const std::set<u64>& suspects);

/// What the case would do: its shape, sizes, memory and the scheme's own costs.
std::string describe_plan(const Case& job, const World& world);

/// What it did: who saw what, the records, the bytes and the time.
std::string describe_outcome(const Case& job, const World& world, const Outcome& outcome);

}  // namespace octopir
