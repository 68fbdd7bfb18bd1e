#include "kernels/montgomery/montgomery.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <stdexcept>
#include <utility>
#include <vector>

#include "kernels/montgomery/variants.hpp"
#include "kernels/runtime/memory.hpp"

namespace octopir::kernels {
namespace {

std::size_t round_up(std::size_t n, std::size_t step) { return (n + step - 1) / step * step; }

/// A column takes a product from each limb of each pair of digits and of the reduction. One more
/// term covers the carries.
bool sums_fit(const MontgomeryKernel& kernel, const Ring& ring) {
  const std::size_t products = ring.limbs * (ring.digits + 1) + 1;
  if (kernel.split) return std::bit_width(2 * products) + ring.limb_bits <= kernel.sum_bits;
  return std::bit_width(products) + 2 * ring.limb_bits <= kernel.sum_bits;
}

template <class T>
std::array<T*, kMaxLanes> consecutive(T* elements, std::size_t count, const Ring& ring) {
  std::array<T*, kMaxLanes> lanes{};
  for (std::size_t i = 0; i < kMaxLanes; ++i)
    lanes[i] = elements + std::min(i, count - 1) * ring.words;
  return lanes;
}

}  // namespace

std::span<const MontgomeryKernel> montgomery_kernels() {
  static const std::array all{
#ifdef __x86_64__
      kMontgomeryIfma, kMontgomeryAvx512f, kMontgomeryAvx2,
#endif
      kMontgomeryPortable};
  return all;
}

const MontgomeryKernel& montgomery_kernel_for(std::size_t values) {
  // On Zen 5, one lane of the 32-bit multiplier is half as fast as the portable kernel.
  const MontgomeryKernel& best = best_of(montgomery_kernels());
  return values == 1 && best.limb_bits < 32 ? montgomery_kernels().back() : best;
}

Ring ring_for(const MontgomeryKernel& kernel, std::size_t modulus_bits, std::size_t digits) {
  // A digit's sum is below 4dN^2 + R. If R > 8dN it reduces to less than 2N, with no subtraction.
  const std::size_t r_bits = modulus_bits + std::bit_width(8 * digits);
  Ring ring{.kernel = &kernel, .digits = digits};
  for (ring.limb_bits = kernel.limb_bits;; --ring.limb_bits) {
    ring.limbs = round_up((r_bits + ring.limb_bits - 1) / ring.limb_bits, kernel.tile);
    ring.words = round_up(digits * ring.limbs, kernel.lanes);
    if (ring.limbs > kMaxDigitLimbs) break;
    if (sums_fit(kernel, ring)) return ring;
    if (kernel.split || ring.limb_bits == 1) break;
  }
  throw std::length_error("the modulus is too long for the Montgomery kernels");
}

Limb limb_inverse(Limb odd, unsigned limb_bits) {
  Limb inverse = odd;  // right in three bits, and each of Newton's steps doubles them
  for (int step = 0; step < 5; ++step) inverse *= 2 - odd * inverse;
  return -inverse & ((Limb{1} << limb_bits) - 1);
}

void FreeLimbs::operator()(Limb* limbs) const { std::free(limbs); }

Limbs allocate_limbs(std::size_t count) {
  return Limbs(static_cast<Limb*>(allocate_aligned(count * sizeof(Limb))));
}

Bundle::Bundle(const Ring& ring)
    : ring_(ring),
      words_(round_up(ring.words * ring.kernel->lanes, kMaxLanes)),
      storage_(allocate_limbs(3 * words_)),
      value_(storage_.get()),
      next_(value_ + words_),
      factors_(next_ + words_) {
  std::fill_n(value_, 3 * words_, 0);
}

Bundle::~Bundle() {
  if (!storage_) return;
  std::fill_n(storage_.get(), 3 * words_, 0);
  asm volatile("" : : "r"(storage_.get()) : "memory");  // or the stores are dead, and dropped
}

void Bundle::load(const LaneSources& elements) {
  ring_.kernel->gather(ring_, elements.data(), value_);
}

void Bundle::store(const LaneTargets& elements) const {
  ring_.kernel->scatter(ring_, value_, elements.data());
}

void Bundle::load(const Limb* elements, std::size_t count) {
  load(consecutive(elements, count, ring_));
}

void Bundle::store(Limb* elements, std::size_t count) const {
  store(consecutive(elements, count, ring_));
}

void Bundle::square(std::size_t times) {
  for (; times > 0; --times) {
    ring_.kernel->square(ring_, value_, next_);
    std::swap(value_, next_);
  }
}

void Bundle::multiply(const Bundle& factors) {
  ring_.kernel->multiply(ring_, value_, factors.value_, next_);
  std::swap(value_, next_);
}

void Bundle::multiply(const LaneSources& factors) {
  ring_.kernel->gather(ring_, factors.data(), factors_);
  ring_.kernel->multiply(ring_, value_, factors_, next_);
  std::swap(value_, next_);
}

void Bundle::copy_if(bool condition, const Bundle& other) {
  Limb mask = -static_cast<Limb>(condition);
  asm("" : "+r"(mask));  // so that the compiler cannot turn the mask back into a branch
  ring_.kernel->copy_if(ring_, mask, other.value_, value_);
}

void power_silently(const Ring& ring, std::span<const std::uint8_t> exponent, Limb* elements,
                    std::size_t count) {
  constexpr unsigned kWindowBits = 4;
  std::vector<Bundle> powers;
  powers.emplace_back(ring).load(ring.one);
  for (unsigned k = 1; k < 1U << kWindowBits; ++k) {
    powers.emplace_back(ring).load(elements, count);
    powers[k].multiply(powers[k - 1]);
  }

  Bundle result(ring);
  Bundle factor(ring);
  result.load(ring.one);
  for (std::size_t bit = 8 * exponent.size(); bit > 0;) {
    bit -= kWindowBits;
    const unsigned window = (exponent[bit / 8] >> bit % 8) % (1U << kWindowBits);
    for (unsigned k = 0; k < powers.size(); ++k) factor.copy_if(k == window, powers[k]);
    result.square(kWindowBits);
    result.multiply(factor);
  }
  result.store(elements, count);
}

}  // namespace octopir::kernels
