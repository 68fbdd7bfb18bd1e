// The tables that no query changes. Where the processor transposes a square, a block here reads one
// of its columns.
#include "kernels/ring/gpu_packing.hpp"
#include "kernels/ring/transform.cuh"

namespace octopir::kernels::cuda {
namespace {

/// Where the value at `point` of the term for x -> x^power lies among the points of the hint.
__device__ uint32_t partner(const Arithmetic& ring, uint32_t point, uint32_t power) {
  return ring.point((0 - power) * ring.exponent(point));
}

/// Block i has column i % d of square i / d.
__device__ uint32_t* column_of(const Packing& packing, uint32_t* squares) {
  return squares + (blockIdx.x >> packing.ring.bits) * packing.square() +
         (blockIdx.x & (packing.ring.d() - 1));
}

/// After this, the term for a power has at point k the hint's word [k][partner(k, power)].
__global__ void __launch_bounds__(kMostRingThreads) aggregate(Packing packing, uint32_t* hint) {
  const Arithmetic ring(packing.ring);
  uint32_t* const words = dynamic_shared<uint32_t>();
  uint32_t* const column = column_of(packing, hint);
  together(ring.d(),
           [&](uint32_t i) { words[i] = ring.times(column[i * ring.d()], ring.one_over_d); });
  ring.forward(words);
  together(ring.d(), [&](uint32_t i) { column[i * ring.d()] = words[i]; });
}

/// One block's chain of switches for one ring.
class Collapse {
 public:
  static constexpr uint32_t kPolynomials = kPackingDigits + 2;

  __device__ Collapse(const Packing& packing, const Preparation& work)
      : packing_(packing), ring_(packing.ring), work_(work), d_(ring_.d()) {}

  /// Folds the terms for the powers `sign` x turn^k into that for `sign`.
  __device__ void half(uint32_t sign) const {
    const uint32_t* const hint = work_.hint + blockIdx.x * packing_.square();
    uint32_t* const squares = work_.squares + blockIdx.x * kPackingDigits * packing_.square();
    uint32_t back = 1;  // becomes turn^(d / 2 - 1), which is 1 / turn modulo 2d
    for (uint32_t b = 1; b < ring_.bits; ++b) back *= back * packing_.turn;

    uint32_t power = sign * back;
    const auto term = [&](uint32_t i) { return hint[i * d_ + partner(ring_, i, power)]; };
    together(d_, [&](uint32_t i) { sum()[i] = term(i); });
    for (uint32_t k = 1; k < d_ / 2; ++k) {
      power *= back;
      switch_key(work_.masks, power, squares + (power / 2 & (d_ - 1)) * d_, packing_.square(),
                 term);
    }
  }

  __device__ void keep() const {
    together(d_, [&](uint32_t i) { kept()[i] = sum()[i]; });
  }

  /// Folds the second half into the one that was kept, and writes the table's tail.
  __device__ void flip() const {
    auto* const tail = reinterpret_cast<uint32_t*>(
        work_.tables + blockIdx.x * packing_.table_bytes() + packing_.matrix_bytes());
    switch_key(work_.masks + kPackingDigits * d_, 1, tail, d_,
               [&](uint32_t i) { return kept()[i]; });
    ring_.backward(sum());
    together(d_, [&](uint32_t i) {
      const uint32_t mask =
          ring_.scaled(ring_.times(sum()[i], ring_.one_over_d), packing_.mask_bits);
      tail[kPackingDigits * d_ + i] = mask << (32 - packing_.mask_bits);
    });
  }

 private:
  __device__ uint32_t* sum() const { return dynamic_shared<uint32_t>(); }
  __device__ uint32_t* kept() const { return sum() + d_; }
  __device__ uint32_t* digits() const { return sum() + 2 * d_; }

  /// Digits are centred on zero.
  __device__ void decompose(uint32_t i, uint32_t residue) const {
    const uint32_t base = packing_.base;
    const uint64_t middle = uint64_t{packing_.lowest_place} * base * base * base / 2;
    static_assert(kPackingDigits == 3);
    uint32_t rest =
        (middle + residue - (residue > ring_.prime / 2 ? ring_.prime : 0)) / packing_.lowest_place;
    for (uint32_t j = 0; j < kPackingDigits; ++j, rest /= base) {
      digits()[j * d_ + i] = ring_.subtract(rest % base, base / 2);
    }
  }

  /// The sum becomes `term` plus its digits times the masks' images under x -> x^power. The digits'
  /// spectra go to `out`, `stride` apart.
  template <class Term>
  __device__ void switch_key(const uint32_t* masks, uint32_t power, uint32_t* out, uint64_t stride,
                             Term term) const {
    ring_.backward(sum());
    together(d_, [&](uint32_t i) { decompose(i, ring_.times(sum()[i], ring_.one_over_d)); });
    ring_.forward(digits(), kPackingDigits);
    together(d_, [&](uint32_t i) {
      const uint32_t image = ring_.point(ring_.exponent(i) * power);
      uint32_t products = 0;
      for (uint32_t j = 0; j < kPackingDigits; ++j) {
        const uint32_t digit = out[j * stride + i] = digits()[j * d_ + i];
        products = ring_.add(products, ring_.times(digit, __ldg(masks + j * d_ + image)));
      }
      sum()[i] = ring_.add(term(i), ring_.times(products, ring_.radix));
    });
  }

  const Packing& packing_;
  Arithmetic ring_;
  const Preparation& work_;
  uint32_t d_;
};

__global__ void __launch_bounds__(kMostRingThreads) collapse(Packing packing, Preparation work) {
  const Collapse chain(packing, work);
  chain.half(1);
  chain.keep();
  chain.half(~0U);
  chain.flip();
}

/// Undoes `aggregate` on the digits, so that row i is the spectrum of the image of x^i.
__global__ void __launch_bounds__(kMostRingThreads) tabulate(Packing packing, uint32_t* squares) {
  const Arithmetic ring(packing.ring);
  uint32_t* const words = dynamic_shared<uint32_t>();
  uint32_t* const column = column_of(packing, squares);
  const uint32_t point = blockIdx.x & (ring.d() - 1);
  together(ring.d(),
           [&](uint32_t i) { words[partner(ring, point, 2 * i + 1)] = column[i * ring.d()]; });
  ring.backward(words);
  together(ring.d(), [&](uint32_t i) { column[i * ring.d()] = words[i]; });
}

/// A block turns a row into coefficients, which are small numbers of either sign.
__global__ void __launch_bounds__(kMostRingThreads)
    store_entries(Packing packing, Preparation work) {
  const Arithmetic ring(packing.ring);
  const uint32_t d = ring.d();
  uint32_t* const words = dynamic_shared<uint32_t>();
  const uint32_t* const row = work.squares + uint64_t{blockIdx.x} * d;
  together(d, [&](uint32_t i) { words[i] = ring.times(row[i], ring.one_over_d); });
  ring.backward(words);

  uint8_t* const table = work.tables + blockIdx.x / (kPackingDigits * d) * packing.table_bytes();
  auto* const entries =
      reinterpret_cast<std::uint16_t*>(table) + blockIdx.x % (kPackingDigits * d) * d;
  together(d, [&](uint32_t i) {
    const uint32_t entry = words[i] - (words[i] >> 31) * ring.prime + kPackingEntryOffset;
    entries[i] = entry;
    if (entry >> 16 != 0) atomicOr(work.entry_bits, entry);
  });
}

}  // namespace

void prepare_tables(Device& device, const Packing& packing, const Preparation& work) {
  const WideRing& ring = packing.ring;
  const Grid lines = ring_grid(ring, packing.rings * kPackingDigits * ring.d(), 1);
  launch(device, "aggregate", aggregate, ring_grid(ring, packing.rings * ring.d(), 1), packing,
         work.hint);
  launch(device, "collapse", collapse, ring_grid(ring, packing.rings, Collapse::kPolynomials),
         packing, work);
  launch(device, "tabulate", tabulate, lines, packing, work.squares);
  launch(device, "store_entries", store_entries, lines, packing, work);
}

}  // namespace octopir::kernels::cuda
