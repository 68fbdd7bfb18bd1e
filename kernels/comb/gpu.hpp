// The comb of kernels/comb/comb.hpp on a GPU, modulo N^2.
#pragma once

#include "kernels/comb/comb.hpp"
#include "kernels/comb/gpu_kernels.hpp"
#include "kernels/runtime/cuda/device.hpp"

namespace octopir::kernels::cuda {

/// Gives, through ring_for, the layout of elements on the host for an N of up to 8,347 bits. It has
/// no functions: its `lanes` is 1, and its `tile` is a whole digit.
const MontgomeryKernel& team_layout(std::size_t modulus_bits);

class Comb {
 public:
  using Elements = DeviceBuffer<std::uint32_t>;

  /// `ring` has two digits, and the layout above.
  Comb(Device& device, const Ring& ring);

  const TeamRing& ring() const { return ring_; }

  Elements upload(std::span<const Limb> elements) const;
  std::vector<Limb> download(const Elements& elements) const;

  /// Downloads them divided by R.
  std::vector<Limb> leave(Elements elements) const;

  /// The shape that takes the least time, with tables in a small share of the device's memory.
  CombShape plan(std::uint64_t bases, const ExponentGrid& exponents) const;

  /// Multiplies each of `products` by the powers of `bases` that its exponents give.
  void multiply_by_powers(const Elements& bases, ExponentGrid exponents, const CombShape& shape,
                          Elements& products) const;

  /// `count` elements, all 1.
  Elements ones(std::uint64_t count) const;

 private:
  /// Where a limb of the host's element is in the device's.
  std::uint64_t word_of(std::uint64_t digit, std::uint64_t limb) const;

  Device& device_;
  TeamRing ring_;
  Elements constants_;
};

/// Of Comb, multiply_elements and moebius_transform.
std::vector<Check> check_comb(Device& device);

}  // namespace octopir::kernels::cuda
