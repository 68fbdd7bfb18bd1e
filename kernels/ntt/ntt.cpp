#include "kernels/ntt/ntt.hpp"

#include <algorithm>
#include <bit>
#include <stdexcept>
#include <string>

namespace octopir::kernels {

using std::uint32_t;
using std::uint64_t;

namespace {

/// The least non-residue, raised to (prime - 1) / (2 size): its size-th power is -1.
uint32_t root_of_minus_one(const Modulus& modulus, uint64_t size) {
  const uint32_t minus_one = modulus.prime - 1;
  if (size >= Ntt::kMinSize && std::has_single_bit(size) && minus_one / 2 % size == 0) {
    for (uint32_t g = 2; g < 1000; ++g) {  // far more than any prime of 32 bits needs
      if (modulus.power(g, minus_one / 2) == minus_one) {
        return modulus.power(g, static_cast<uint32_t>(minus_one / 2 / size));
      }
    }
  }
  throw std::invalid_argument("there is no transform of " + std::to_string(size) +
                              " points modulo " + std::to_string(modulus.prime));
}

}  // namespace

Ntt::Ntt(uint32_t prime, uint64_t size)
    : modulus_(prime),
      size_(size),
      root_(root_of_minus_one(modulus_, size)),
      one_over_size_(modulus_.factor(modulus_.inverse(static_cast<uint32_t>(size)))),
      forward_(table_of(root_)),
      inverse_(table_of(modulus_.inverse(root_))) {}

/// Node k holds root^(k with its bits reversed), so a new top bit of k is one more factor.
Ntt::Table Ntt::table_of(uint32_t root) const {
  Table table{std::vector<uint32_t>(size_, 1), std::vector<uint32_t>(size_)};
  for (uint64_t top = 1; top < size_; top *= 2) {
    const uint32_t step = modulus_.power(root, static_cast<uint32_t>(size_ / 2 / top));
    for (uint64_t k = 0; k < top; ++k) {
      table.values[top + k] = modulus_.product(table.values[k], step);
    }
  }
  for (uint64_t k = 0; k < size_; ++k) {
    const Factor factor = modulus_.factor(table.values[k]);
    table.values[k] = factor.value;
    table.companions[k] = factor.companion;
  }
  return table;
}

void Ntt::forward(uint32_t* spectrum, const uint32_t* coefficients, uint64_t count,
                  const ResidueKernels& kernels) const {
  // With an upper half of zeros, the root's butterflies only copy the lower half.
  const uint64_t pieces = count <= size_ / 2 ? 2 : 1;
  const uint64_t piece_size = size_ / pieces;
  for (uint64_t piece = pieces; piece-- > 0;) {
    uint32_t* words = spectrum + piece * piece_size;
    if (words != coefficients) std::copy_n(coefficients, count, words);
    std::fill(words + count, words + piece_size, 0);
    kernels.forward(modulus_, forward_.view(), words, piece_size, pieces + piece);
  }
}

void Ntt::inverse(uint32_t* words, const ResidueKernels& kernels) const {
  kernels.inverse(modulus_, inverse_.view(), one_over_size_, words, size_);
}

}  // namespace octopir::kernels
