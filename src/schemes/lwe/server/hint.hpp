// The first stage of a set-up: the database's transpose times the public matrix.
#pragma once

#include "schemes/lwe/grid.hpp"
#include "schemes/lwe/ring.hpp"
#include "schemes/server.hpp"

namespace octopir::lwe {

/// The spectra of the polynomials that these rows meet.
std::vector<u32> public_matrix(const Ring& ring, Range rows);

/// Makes a spectrum for each padded column of a share, whose coefficients have the same inner
/// product with a key as the column has with the matrix times that key. It reads d bytes of a
/// column as a polynomial, so a byte costs log d operations and not d.
class HintSums : public Evaluation, public HasCustomExchange {
 public:
  HintSums(const Grid& grid, const Footprint& footprint, const Share& share);

  void scan(const Tile& tile) override;
  Parts finish_scan() override;
  void combine(u64 stage, u64 query, ByteView from, ByteSpan into) const override;

 protected:
  const Ring& ring() const { return ring_; }

 private:
  /// Adds these rows. Those that share a polynomial with them count as zeros.
  void add(Range rows, ByteView bytes);
  void add_strip(Range columns, Range rows, ByteView bytes, WordView matrix);

  Ring ring_;
  u64 columns_;
  Range rows_;
  Bytes sums_;
  Bytes waiting_;  ///< streamed rows, until the rest of their polynomial comes
};

}  // namespace octopir::lwe
