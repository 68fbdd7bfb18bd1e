// Many elements at a time of Z_q[x] modulo a cyclotomic polynomial, on a GPU. The modulus q is a
// product of primes, and an element is a row of residues for each of the first few.
#pragma once

#include "kernels/cyclotomic/gpu_kernels.hpp"
#include "kernels/runtime/cuda/device.hpp"

namespace octopir::kernels::cuda {

struct CyclotomicShape {
  std::uint64_t order;   ///< m
  std::uint64_t degree;  ///< n: from m / 2, and from 65 to 16,384

  /// Phi_m is (1 - x^m) times 1 - x^k for each k of `above`, over the same for each k of `below`.
  /// Each has at most four.
  std::vector<std::uint64_t> above;
  std::vector<std::uint64_t> below;

  /// At most 32, below 2^30, and each with a transform that holds 2n coefficients.
  std::vector<std::uint32_t> primes;
};

/// Rows that own their memory.
class RingElements : public Rows {
 public:
  RingElements() = default;
  RingElements(Device& device, std::uint64_t elements, std::uint64_t first_primes,
               std::uint64_t row_length);

  DeviceBuffer<std::uint32_t> memory;
};

/// Each call only queues its work. A result has the primes of the first operand.
class Cyclotomic {
 public:
  Cyclotomic(Device& device, const CyclotomicShape& shape);

  Device& device() const { return device_; }
  const CyclotomicRing& ring() const { return ring_; }

  /// With any contents.
  RingElements polynomials(std::uint64_t count, std::uint64_t primes) const;
  RingElements spectra(std::uint64_t count, std::uint64_t primes) const;

  RingElements transform(Rows polynomials) const;
  RingElements transform(const Pieces& pieces, std::uint64_t primes) const;

  /// The polynomials with these spectra, which it overwrites.
  RingElements interpolate(Rows spectra) const;

  /// From spectra, the polynomials a[v % a.count] b[v / a.count], for `count` v from `first` on.
  RingElements products(Rows a, Rows b, std::uint64_t first, std::uint64_t count) const;

  /// Divides by the last prime, and rounds so that each coefficient keeps its parity.
  RingElements switched(Rows polynomials) const;

  /// The polynomials that cuda::sum_pieces describes, reduced.
  RingElements sum_pieces(const Pieces& pieces, Rows factors) const;

 private:
  RingElements reduced(Rows halves) const;

  Device& device_;
  DeviceBuffer<RingPrime> primes_;
  DeviceBuffer<Multiplier> twiddles_;
  CyclotomicRing ring_{};
};

/// Of Cyclotomic, add_products and widen.
std::vector<Check> check_cyclotomic(Device& device);

}  // namespace octopir::kernels::cuda
