// The scan of the multi-server schemes: for each query of a batch, the sum of the database's rows,
// each multiplied by the query's factor for it.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "kernels/peak/peak.hpp"

namespace octopir::kernels {

/// Where the factors are from. Sums are XORs in both.
enum class Field {
  gf2,    ///< factor i is bit i % 8 of byte i / 8
  gf256,  ///< factor i is byte i; see gf256.hpp
};

/// Rows that follow each other with no gaps, at any alignment, and their factors.
struct ScanTile {
  const std::uint8_t* bytes = nullptr;
  std::uint64_t rows = 0;
  std::span<const std::uint8_t* const> factors;  ///< an array for each query
  std::uint64_t first_factor = 0;                ///< the one that goes with the tile's first row
};

using RowSums = std::vector<std::vector<std::uint8_t>>;  ///< a row for each query

/// What a Scan of one tile computes.
RowSums scan_ref(Field field, std::uint64_t row_bytes, const ScanTile& tile);

struct ScanBlock;

struct ScanVariant {
  std::string_view name;
  Feature needs;
  Field field;
  std::uint64_t max_batch;        ///< beyond which a later variant is faster
  std::uint64_t block_rows;       ///< how many rows `add` takes
  std::uint64_t rows_per_factor;  ///< 8 if `add` takes bits packed in bytes, and otherwise 1
  void (*add)(const ScanBlock&);

  /// What limits a large batch, and how often it is needed for a vector of a row and one query.
  Instruction limit;
  double limit_count;

  /// If there is one, `add` keeps the sums of each eight queries interleaved, and this undoes it.
  void (*separate)(std::uint8_t* sums, std::uint64_t bytes) = nullptr;
};

std::span<const ScanVariant> scan_variants();

/// The fastest usable variant for a batch of this size.
const ScanVariant& scan_variant(Field field, std::uint64_t batch);

/// Sums that grow tile by tile, on all threads.
///
/// Thread t takes the t-th part of a tile's rows into a copy of the sums of its own. Where so many
/// copies would take too much memory, neighbouring threads share one and split the columns.
class Scan {
 public:
  /// The tiles will hold at most `total_rows` in all. `batch` and `row_bytes` are at least 1.
  Scan(const ScanVariant& variant, std::uint64_t batch, std::uint64_t row_bytes,
       std::uint64_t total_rows);

  /// Reads no byte outside the tile's rows, and no byte of factors that has none of theirs.
  void add(const ScanTile& tile);

  RowSums finish() &&;

 private:
  struct Worker {
    std::vector<const std::uint8_t*> rows;
    std::vector<std::uint8_t> factors;
  };
  class Pass;

  std::uint8_t* sums(std::uint64_t copy);

  const ScanVariant& variant_;
  std::uint64_t batch_;
  std::uint64_t lanes_;  ///< the batch, padded as the variant needs
  std::uint64_t row_bytes_;
  std::uint64_t strips_;
  std::vector<Worker> workers_;
  std::vector<std::vector<std::uint8_t>> copies_;
};

/// A Scan of one tile.
RowSums scan_once(const ScanVariant& variant, std::uint64_t row_bytes, const ScanTile& tile);

}  // namespace octopir::kernels
