#include "schemes/inspire/inspire.hpp"

#include "schemes/inspire/prepared.hpp"
#include "schemes/lwe/sampler.hpp"

namespace octopir {
namespace inspire {
namespace {

double uniform_variance(double width) { return width * width / 12; }

/// Each of about d switches adds d products to a coefficient: of each digit with an error and its
/// word's rounding, and of the remainder with the key. Then the reply rounds its mask and body.
double packing_variance(u64 dimension) {
  const auto d = static_cast<double>(dimension);
  const double error = lwe::kErrorDeviation * lwe::kErrorDeviation + uniform_variance(1);
  const double product = kDigits * uniform_variance(kBase) * error +
                         uniform_variance(kPlaces.front()) * lwe::kSecretVariance;
  return d * d * product + d * uniform_variance(1U << kBodyBits) * lwe::kSecretVariance +
         uniform_variance(1U << kMaskBits);
}

Profile describe(Blocks blocks, const Settings& settings) {
  const lwe::Grid grid = lwe::choose_grid(blocks, settings, kFootprint);
  const u64 d = grid.dimension;
  const u64 rings = ceil_div(grid.columns, d);
  const u64 words = grid.pieces * rings * d;
  const u64 packing_products = grid.pieces * rings * PreparedRing{d}.matrix_bytes();
  Profile profile = lwe::profile_of(grid, kFootprint);
  profile.parameters.emplace_back("rings", rings);
  profile.security.rests_on += ", even given encryptions of the key's own automorphisms";
  profile.stages.push_back({.rows = rings, .row_bytes = 4 * grid.pieces * d});
  profile.setup_stages.push_back({.rows = rings, .row_bytes = 4 * d * d});
  profile.prepared_row_bytes = PreparedRing{d}.bytes();
  profile.workspace.output_copies += 2;  // the packing's products
  profile.workspace.setup_row_bytes = 4 * kDigits * d * d;
  profile.costs.emplace_back("packing_byte_products", packing_products);

  // In nanoseconds, as the scan's is.
  profile.work.later = lwe::kScanByteNanoseconds * static_cast<double>(packing_products) +
                       10 * static_cast<double>(words);
  profile.work.decode = 10 * static_cast<double>(words);
  profile.work.setup += 95 * static_cast<double>(rings * d * d);
  return profile;
}

}  // namespace

// Every answer reads all of the set-up, and a byte on the network takes about as long as 1024 do in
// memory.
const lwe::Footprint kFootprint{.scheme = "inspire",
                                .whole_rings = true,
                                .setup_bytes = 2 * kDigits,
                                .reply_bytes = 4,
                                .key_polynomials = 2 * kDigits,
                                .lookups = 1024,
                                .variance = packing_variance};

}  // namespace inspire

SchemeType inspire_type() {
  return {
      .name = "inspire",
      .summary = "simplepir's product, packed on the server, so that a client downloads no hint",
      .source = "Mahdavi, Patel, Seo and Yeo, 2025",
      .servers = "1",
      .security = "128 bits, by ring learning with errors and circular security",
      .options = lwe::grid_options(),
      .describe = inspire::describe,
      .make_client = inspire::make_client};
}

}  // namespace octopir
