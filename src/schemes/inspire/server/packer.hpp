// The online part of packing, for one rank's rings and a batch of queries.
#pragma once

#include "schemes/inspire/prepared.hpp"
#include "schemes/lwe/server/scan.hpp"

namespace octopir::inspire {

/// The caller multiplies `factors` with each ring's matrix, on whatever device has it.
class Packer {
 public:
  Packer(const lwe::Vectors& vectors, ByteView prepared, Range own_rings);

  const PreparedRing& shape() const { return shape_; }
  u64 rings() const { return prepared_.size() / shape_.bytes(); }

  /// kTurn's words of each vector, end to end.
  lwe::WordView factors() const { return factors_; }

  /// The products of one ring: each vector's sums, end to end.
  u64 ring_words() const { return vectors_.count() * 2 * shape_.dimension; }

  /// These rings' part of each reply, from the scan's sums and each ring's products.
  Parts finish(const Parts& sums, lwe::WordView products) const;

 private:
  /// Of kFlip's polynomials, vector after vector.
  std::vector<u32> flip_spectra() const;

  lwe::Vectors vectors_;
  lwe::Ring ring_;
  PreparedRing shape_;
  ByteView prepared_;
  std::vector<u32> factors_;
};

}  // namespace octopir::inspire
