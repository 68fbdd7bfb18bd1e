#include "schemes/simplepir/simplepir.hpp"

#include "schemes/lwe/sampler.hpp"

namespace octopir {
namespace simplepir {
namespace {

using lwe::Grid;

/// The key times the hint's rounding errors, which are uniform over 2^16.
double hint_variance(u64 dimension) {
  return static_cast<double>(dimension) * lwe::kSecretVariance * 0x1p32 / 12;
}

Profile describe(Blocks blocks, const Settings& settings) {
  const Grid grid = lwe::choose_grid(blocks, settings, kFootprint);
  const u64 words = grid.pieces * grid.columns;
  const u64 hint_words = grid.columns * grid.dimension;
  Profile profile = lwe::profile_of(grid, kFootprint);
  profile.hint_bytes = 2 * hint_words;
  profile.stages.push_back({.rows = 1, .row_bytes = 4 * words});
  profile.setup_stages.push_back({.rows = grid.columns, .row_bytes = 4 * grid.dimension});

  // In nanoseconds, as the scan's is.
  profile.work.query += 0.24 * static_cast<double>(grid.pieces * hint_words);
  profile.work.decode = 2 * static_cast<double>(words);
  profile.work.setup += 6 * static_cast<double>(hint_words);
  return profile;
}

}  // namespace

const lwe::Footprint kFootprint{.scheme = "simplepir",
                                .setup_bytes = 2,
                                .reply_bytes = 2,
                                .lookups = 256,
                                .variance = hint_variance};

}  // namespace simplepir

SchemeType simplepir_type() {
  return {.name = "simplepir",
          .summary = "one lattice product at the speed of memory, after the client fetches a hint",
          .source = "Henzinger, Hong, Corrigan-Gibbs, Meiklejohn and Vaikuntanathan, 2023",
          .servers = "1",
          .security = "128 bits, by ring learning with errors",
          .options = lwe::grid_options(),
          .describe = simplepir::describe,
          .make_client = simplepir::make_client};
}

}  // namespace octopir
