#include "kernels/subsets/subsets.hpp"

#include <cstring>

#include "kernels/comb/tables.hpp"

namespace octopir::kernels {
namespace {

using namespace tables;

/// Of each column, for one thread at a time: a word, which makes 64 indices.
constexpr std::size_t kBandBytes = 8;

/// A product is loaded and stored once for this many lookups, which is then under 1% of its time.
constexpr std::size_t kPassTables = 8;

/// Multiplies the products of the band at byte `at` by an entry of each of the columns' tables.
void multiply_band(const Ring& ring, const Tables& tables, const BitColumns& columns,
                   std::size_t width, std::size_t at, Bundle& bundle, Limb* products) {
  const std::size_t bytes = std::min(kBandBytes, columns.bytes - at);
  const std::size_t count = ceil_div(columns.count, width);
  std::array<IndexWords, kPassTables> indices{};
  for (std::size_t j = 0; j < columns.count; ++j)
    std::memcpy(&indices[j / width][j % width], columns.first + j * columns.bytes + at, bytes);
  for (std::size_t table = 0; table < count; ++table) transpose_bits(indices[table]);

  static_assert(8 % kMaxLanes == 0, "a byte's bits fill whole bundles");
  const std::size_t lanes = ring.kernel->lanes;
  for (std::size_t bit = 0; bit < 8 * bytes; bit += lanes) {
    Limb* const first = products + (8 * at + bit) * ring.words;
    LaneSources factors{};
    for (std::size_t lane = 0; lane < lanes; ++lane) factors[lane] = first + lane * ring.words;
    Horner product(ring, bundle);
    product.multiply(factors);
    for (std::size_t table = 0; table < count; ++table) {
      std::size_t any = 0;
      for (std::size_t lane = 0; lane < lanes; ++lane) {
        const std::size_t index = index_of(indices[table], bit + lane);
        factors[lane] = tables.product(table, index);
        any |= index;
      }
      if (any != 0) product.multiply(factors);
    }
    product.finish();
    bundle.store(first, lanes);
  }
}

}  // namespace

double subsets_cost(std::size_t column_bytes, std::size_t width) {
  const auto entries = static_cast<double>((std::size_t{1} << width) - width - 1);
  return (kEntryCost * entries + static_cast<double>(8 * column_bytes)) /
         static_cast<double>(width);
}

std::size_t subsets_width(std::size_t column_bytes, std::size_t element_bytes) {
  std::size_t width = 1;
  while (width < kMaxCombWidth && element_bytes << (width + 1) <= kCombTableBytes &&
         subsets_cost(column_bytes, width + 1) < subsets_cost(column_bytes, width))
    ++width;
  return width;
}

void multiply_subsets(const Ring& ring, const Limb* bases, const BitColumns& columns,
                      std::size_t width, Limb* products) {
  const std::size_t table_bytes = ring.words * sizeof(Limb) << width;
  const std::size_t pass_columns =
      width * std::clamp<std::size_t>(kCombTableBytes / table_bytes, 1, kPassTables);
  const Tables tables(ring, width, std::min(pass_columns, columns.count));
#pragma omp parallel
  {
    Bundle bundle(ring);
    for (std::size_t first = 0; first < columns.count; first += pass_columns) {
      const BitColumns pass{columns.first + first * columns.bytes,
                            std::min(pass_columns, columns.count - first), columns.bytes};
#pragma omp single
      for (std::size_t j = 0; j < pass.count; ++j)
        std::copy_n(bases + (first + j) * ring.words, ring.words, tables.tooth(j));
      tables.fill(pass.count, bundle);
#pragma omp for schedule(dynamic)
      for (std::size_t at = 0; at < pass.bytes; at += kBandBytes)
        multiply_band(ring, tables, pass, width, at, bundle, products);
    }
  }
}

}  // namespace octopir::kernels
