// The number-theoretic transform modulo x^size + 1 and one prime below 2^32.
//
// With psi a root of unity of order 2 x size, point i of a spectrum is the polynomial's value at
// psi^(2 j + 1), where j is i with its bits reversed. Every variant gives the same words. A product
// of spectra, point by point, is the spectrum of the product modulo x^size + 1: the plain product,
// if the factors are padded with enough zeros.
#pragma once

#include <cstdint>
#include <vector>

#include "kernels/residues/residues.hpp"

namespace octopir::kernels {

class Ntt {
 public:
  static constexpr std::uint64_t kMinSize = 256;

  /// `size` is a power of two, kMinSize or more, and 2 x size divides prime - 1. Otherwise throws
  /// std::invalid_argument. The tables take 16 x size bytes.
  Ntt(std::uint32_t prime, std::uint64_t size);

  const Modulus& modulus() const { return modulus_; }
  std::uint64_t size() const { return size_; }
  std::uint32_t root() const { return root_; }  ///< psi
  Twiddles forward_twiddles() const { return forward_.view(); }
  Twiddles inverse_twiddles() const { return inverse_.view(); }

  /// The spectrum of the polynomial with these `count` <= size coefficients. The two arrays are
  /// the same, or do not overlap.
  void forward(std::uint32_t* spectrum, const std::uint32_t* coefficients, std::uint64_t count,
               const ResidueKernels& kernels = residue_kernels()) const;

  /// From a spectrum to `size` coefficients, in place.
  void inverse(std::uint32_t* words, const ResidueKernels& kernels = residue_kernels()) const;

 private:
  struct Table {
    std::vector<std::uint32_t> values;
    std::vector<std::uint32_t> companions;

    Twiddles view() const { return {values.data(), companions.data()}; }
  };

  Table table_of(std::uint32_t root) const;

  Modulus modulus_;
  std::uint64_t size_;
  std::uint32_t root_ = 0;
  Factor one_over_size_;
  Table forward_;
  Table inverse_;
};

/// The plain twin of Ntt::forward, on as many coefficients as the transform has points.
std::vector<std::uint32_t> ntt_reference(std::vector<std::uint32_t> coefficients,
                                         std::uint32_t root, std::uint32_t prime);

}  // namespace octopir::kernels
