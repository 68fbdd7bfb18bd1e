// The table that ends a sweep.
#pragma once

#include "results/saved_case.hpp"
#include "study/study.hpp"

namespace octopir {

/// A line for each of the study's chosen cases, and a key to the marks in them.
std::string describe_sweep(const Study& study, const SavedCases& cases);

}  // namespace octopir
