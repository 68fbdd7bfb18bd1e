#include "kernels/cyclotomic/gpu.hpp"

#include <bit>

#include "kernels/ntt/ntt.hpp"

namespace octopir::kernels::cuda {
namespace {

using std::uint32_t;
using std::uint64_t;

constexpr const char* kTables = "the ring's tables";

Multiplier multiplier(const Modulus& modulus, uint32_t value) {
  return {value, modulus.factor(value).companion};
}

Binomials binomials_of(const std::vector<uint64_t>& degrees) {
  Binomials binomials{};
  std::ranges::copy(degrees, binomials.degrees);
  return binomials;
}

bool supported(const CyclotomicShape& shape) {
  return shape.degree > 64 && shape.degree <= 1 << 14 && shape.order <= 2 * shape.degree &&
         std::max(shape.above.size(), shape.below.size()) <= std::size(Binomials{}.degrees) &&
         shape.primes.size() <= std::size(RingPrime{}.over_last) &&
         std::ranges::all_of(shape.primes, [](uint32_t prime) { return prime < 1 << 30; });
}

}  // namespace

RingElements::RingElements(Device& device, uint64_t elements, uint64_t first_primes,
                           uint64_t row_length)
    : Rows{nullptr, elements, static_cast<uint32_t>(first_primes),
           static_cast<uint32_t>(row_length)},
      memory(device, elements * first_primes * row_length, "ciphertexts") {
  words = memory.data();
}

Cyclotomic::Cyclotomic(Device& device, const CyclotomicShape& shape) : device_(device) {
  if (!supported(shape)) throw std::invalid_argument("the GPU has no ring of this shape");
  const uint64_t points = std::bit_ceil(2 * shape.degree);
  const uint64_t count = shape.primes.size();
  std::vector<RingPrime> primes(count);
  std::vector<Multiplier> twiddles(2 * count * points);
  for (uint64_t j = 0; j < count; ++j) {
    const Ntt ntt(shape.primes[j], points);
    const Modulus& modulus = ntt.modulus();
    const Twiddles forward = ntt.forward_twiddles();
    const Twiddles inverse = ntt.inverse_twiddles();
    for (uint64_t k = 0; k < points; ++k) {
      twiddles[j * points + k] = {forward.values[k], forward.companions[k]};
      twiddles[(count + j) * points + k] = {inverse.values[k], inverse.companions[k]};
    }

    const uint32_t scale = modulus.inverse(static_cast<uint32_t>(points));
    primes[j] = {modulus.prime,
                 multiplier(modulus, 1),
                 multiplier(modulus, modulus.radix.value),
                 {multiplier(modulus, scale),
                  multiplier(modulus, modulus.product(scale, inverse.values[1]))}};
    for (uint64_t last = j + 1; last < count; ++last)
      primes[j].over_last[last] = multiplier(modulus, modulus.inverse(shape.primes[last]));
  }
  primes_ = {device, primes, kTables};
  twiddles_ = {device, twiddles, kTables};
  ring_ = {.order = static_cast<uint32_t>(shape.order),
           .degree = static_cast<uint32_t>(shape.degree),
           .above = binomials_of(shape.above),
           .below = binomials_of(shape.below),
           .half_bits = static_cast<uint32_t>(std::countr_zero(points / 2)),
           .primes = primes_.data(),
           .forward = twiddles_.data(),
           .inverse = twiddles_.data() + count * points};
}

RingElements Cyclotomic::polynomials(uint64_t count, uint64_t primes) const {
  return {device_, count, primes, ring_.degree};
}

RingElements Cyclotomic::spectra(uint64_t count, uint64_t primes) const {
  return {device_, count, primes, ring_.points()};
}

RingElements Cyclotomic::transform(Rows polynomials) const {
  RingElements out = spectra(polynomials.count, polynomials.primes);
  cuda::transform(device_, ring_, polynomials, out);
  return out;
}

RingElements Cyclotomic::transform(const Pieces& pieces, uint64_t primes) const {
  RingElements out = spectra(pieces.entries * pieces.width, primes);
  cuda::transform(device_, ring_, pieces, out);
  return out;
}

RingElements Cyclotomic::reduced(Rows halves) const {
  RingElements out = polynomials(halves.count, halves.primes);
  reduce_halves(device_, ring_, halves, out);
  return out;
}

RingElements Cyclotomic::interpolate(Rows spectra) const {
  invert_halves(device_, ring_, spectra, {}, 0, spectra);
  return reduced(spectra);
}

RingElements Cyclotomic::products(Rows a, Rows b, uint64_t first, uint64_t count) const {
  const RingElements halves = spectra(count, a.primes);
  invert_halves(device_, ring_, a, b, first, halves);
  return reduced(halves);
}

RingElements Cyclotomic::switched(Rows polynomials) const {
  RingElements out = this->polynomials(polynomials.count, polynomials.primes - 1);
  switch_modulus(device_, ring_, polynomials, out);
  return out;
}

RingElements Cyclotomic::sum_pieces(const Pieces& pieces, Rows factors) const {
  const uint64_t count =
      ceil_div(pieces.first_entry % factors.count + pieces.entries, factors.count) * pieces.width;
  const DeviceBuffer<uint32_t> scratch(device_, piece_scratch_words(factors.count, count),
                                       "the records' bits");
  const RingElements wide(device_, count, factors.primes, ring_.degree + kShortPieceBits);
  cuda::sum_pieces(device_, ring_, pieces, factors, scratch.data(), wide);
  RingElements out = polynomials(count, factors.primes);
  reduce_coefficients(device_, ring_, wide, out);
  return out;
}

}  // namespace octopir::kernels::cuda
