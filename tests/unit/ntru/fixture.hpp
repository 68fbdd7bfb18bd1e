#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "schemes/ntru/ntru.hpp"
#include "schemes/ntru/plan.hpp"
#include "tests/support/local.hpp"
#include "tests/support/support.hpp"

namespace octopir::ntru {

using test::full_run;
using test::seeded_bytes;

inline const ParameterSet& set_of(u64 depth) { return parameter_sets()[depth - 3]; }

struct Options {
  std::string mode = "single";
  std::string method = "tuned";
  u64 depth = 0;  ///< 0: the default

  Settings settings() const {
    Settings all("deck.toml");
    all.set("scheme.mode", {{mode}, "deck.toml:1"});
    all.set("scheme.method", {{method}, "deck.toml:2"});
    if (depth != 0) all.set("scheme.depth", {{static_cast<std::int64_t>(depth)}, "deck.toml:3"});
    return all;
  }

  Plan plan(Blocks blocks) const { return {blocks, settings()}; }
  Scheme scheme(Blocks blocks) const { return ntru_type().make(blocks, settings()); }
  std::string name() const { return fmt::format("{} {} at depth {}", method, mode, depth); }
};

inline std::vector<Options> every_variant(u64 depth) {
  return {{"single", "tuned", depth},
          {"bundled", "tuned", depth},
          {"single", "paper", depth},
          {"bundled", "paper", depth}};
}

/// Matches a call that fails with this status and these words.
inline auto fails(Status status, const std::string& words) {
  return testing::Throws<Error>(
      testing::AllOf(testing::Property(&Error::status, status),
                     testing::Property(&Error::what, testing::HasSubstr(words))));
}

}  // namespace octopir::ntru
