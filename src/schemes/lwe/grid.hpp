// How simplepir and inspire see the database: a matrix of bytes, from which a query selects a row.
#pragma once

#include "base/secret.hpp"
#include "schemes/scheme.hpp"

namespace octopir::lwe {

/// A row holds whole blocks, unless the set-up for rows so long would outgrow the database. Then a
/// block runs over several rows, and a lookup asks for each of these pieces under its own secret.
struct Grid {
  u64 block_bytes = 0;
  u64 dimension = 0;  ///< of the ring
  u64 rows = 0;
  u64 columns = 0;
  u64 pieces = 0;

  u64 first_row(u64 block) const { return block * block_bytes / columns; }

  /// Cuts `block` out of the `pieces` rows from its first on, reading all of them alike.
  Bytes block_in(Secret fetched, u64 block) const;
};

/// What a scheme's sizes and noise come to, for choosing a grid.
struct Footprint {
  std::string_view scheme;
  bool whole_rings = false;  ///< the columns are padded to a multiple of the dimension
  u64 setup_bytes = 0;       ///< for each column and each dimension of the ring
  u64 reply_bytes = 0;       ///< for each column of a piece
  u64 key_polynomials = 0;   ///< that the query carries for a piece, beside a word for each row
  double lookups = 0;        ///< between which the set-up's size is shared
  double (*variance)(u64 dimension) = nullptr;  ///< of a byte's noise apart from the scan's

  u64 padded_columns(const Grid& grid) const {
    return whole_rings ? round_up(grid.columns, grid.dimension) : grid.columns;
  }

  /// The same of a band of columns, of which the last has the padding.
  u64 padded_columns(const Grid& grid, Range band) const {
    return (band.end == grid.columns ? padded_columns(grid) : band.end) - band.begin;
  }
  u64 piece_words(const Grid& grid) const { return grid.rows + key_polynomials * grid.dimension; }
};

/// A byte is the top 8 bits of a word. It decodes while the noise stays within this, which leaves
/// room for a reply's rounding to 16 bits.
inline constexpr double kNoiseMargin = (1 << 23) - (1 << 15) - 256;

/// What the planner counts for a byte of the scan.
inline constexpr double kScanByteNanoseconds = 0.045;

/// The variance that one row adds to a word of the scan, whatever its bytes are.
double row_variance();

/// The grid with the least traffic among those where a block fails to decode with a probability
/// under 2^-40. Reads the options, and refuses a shape that has none.
Grid choose_grid(Blocks blocks, const Settings& settings, const Footprint& footprint);

std::vector<Option> grid_options();

/// A profile with the parameters, the security, the sizes of query and reply, and the scan's stage,
/// costs and work. The scan's output is a 32-bit sum for each of the padded columns, for each
/// piece: ring after ring where they are whole, with the pieces of one ring together.
Profile profile_of(const Grid& grid, const Footprint& footprint);

}  // namespace octopir::lwe
