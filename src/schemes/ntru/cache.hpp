#pragma once

#include <map>
#include <mutex>

#include "schemes/ntru/parameters.hpp"

namespace octopir::ntru {

/// The process's one `Tables(set)`, which the first caller makes.
template <class Tables>
const Tables& cached(const ParameterSet& set) {
  static std::mutex mutex;
  static std::map<const u32*, Tables> by_primes;
  const std::scoped_lock lock(mutex);
  return by_primes.try_emplace(set.primes.data(), set).first->second;
}

}  // namespace octopir::ntru
