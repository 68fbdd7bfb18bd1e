// Montgomery products modulo N^2, as kernels/montgomery/montgomery.hpp defines them, by a team of
// neighbouring lanes of a warp. Each lane holds kLimbs limbs of both digits in registers.
//
// A limb has 29 bits and a column 64, so a product of limbs is one multiply-add with no carry. A
// column takes three of them in each step, and sheds its upper bits when it leaves a lane, after
// kLimbs steps. So no sum overflows, however long N is.
#pragma once

#include "kernels/comb/gpu_kernels.hpp"
#include "kernels/runtime/cuda/kernel.cuh"

namespace octopir::kernels::cuda {

template <uint32_t kLimbs>
class Team {
 public:
  /// This lane's share: x is the lower digit's limb, and y the upper's.
  struct Element {
    uint2 limbs[kLimbs];
  };

  __device__ explicit Team(const TeamRing& ring)
      : lanes_(ring.lanes), lane_(threadIdx.x % ring.lanes), inverse_(ring.inverse) {
    const Element n = load(ring.modulus, 0);
#pragma unroll
    for (uint32_t j = 0; j < kLimbs; ++j) n_[j] = n.limbs[j].x;
  }

  /// Of this team, in the grid.
  __device__ uint64_t number() const {
    return (uint64_t{blockIdx.x} * blockDim.x + threadIdx.x) / lanes_;
  }

  __device__ Element load(const uint32_t* elements, uint64_t i) const {
    const uint2* from = reinterpret_cast<const uint2*>(elements) + i * kLimbs * lanes_ + lane_;
    Element a;
#pragma unroll
    for (uint32_t j = 0; j < kLimbs; ++j) a.limbs[j] = from[j * lanes_];
    return a;
  }

  __device__ void store(const Element& a, uint32_t* elements, uint64_t i) const {
    uint2* to = reinterpret_cast<uint2*>(elements) + i * kLimbs * lanes_ + lane_;
#pragma unroll
    for (uint32_t j = 0; j < kLimbs; ++j) to[j * lanes_] = a.limbs[j];
  }

  /// a b / R. The whole warp calls it together. Each step takes one limb of b, clears the lowest
  /// column of each digit with a multiple of N, and moves the columns down by one. Within a lane
  /// that only renames registers: column j is in slot i + j.
  __device__ __forceinline__ Element product(const Element& a, const Element& b) const {
    uint64_t lower[kLimbs] = {};
    uint64_t upper[kLimbs] = {};
#pragma unroll 1
    for (uint32_t source = 0; source < lanes_; ++source) {
#pragma unroll
      for (uint32_t i = 0; i < kLimbs; ++i) {
        const uint2 factor = from_lane(b.limbs[i], source);
#pragma unroll
        for (uint32_t j = 0; j < kLimbs; ++j) {
          lower[(i + j) % kLimbs] += uint64_t{a.limbs[j].x} * factor.x;
          upper[(i + j) % kLimbs] += uint64_t{a.limbs[j].x} * factor.y;
          upper[(i + j) % kLimbs] += uint64_t{a.limbs[j].y} * factor.x;
        }
        // The lower digit's quotient is the carry into the upper digit.
        const uint32_t carry = quotient_for(lower[i]);
        upper[i] += lane_ == 0 ? carry : 0;
        const uint2 quotient = from_lane({carry, quotient_for(upper[i])}, 0);
#pragma unroll
        for (uint32_t j = 0; j < kLimbs; ++j) {
          lower[(i + j) % kLimbs] += uint64_t{n_[j]} * quotient.x;
          upper[(i + j) % kLimbs] += uint64_t{n_[j]} * quotient.y;
        }
        // The last lane wraps round to the first, whose lowest limbs are now zeros.
        const uint2 above = from_lane({limb_of(lower[i]), limb_of(upper[i])}, lane_ + 1);
        lower[(i + 1) % kLimbs] += lower[i] >> kTeamLimbBits;
        upper[(i + 1) % kLimbs] += upper[i] >> kTeamLimbBits;
        lower[i] = above.x;
        upper[i] = above.y;
      }
    }
    carry_through(lower);
    carry_through(upper);
    Element out;
#pragma unroll
    for (uint32_t j = 0; j < kLimbs; ++j)
      out.limbs[j] = {static_cast<uint32_t>(lower[j]), static_cast<uint32_t>(upper[j])};
    return out;
  }

 private:
  static_assert(3 * kLimbs + 2 < uint64_t{1} << (64 - 2 * kTeamLimbBits));

  __device__ static uint32_t limb_of(uint64_t column) {
    return static_cast<uint32_t>(column) % (1U << kTeamLimbBits);
  }

  __device__ uint32_t quotient_for(uint64_t column) const {
    return limb_of(static_cast<uint32_t>(column) * inverse_);
  }

  __device__ uint2 from_lane(uint2 pair, uint32_t source) const {
    const uint64_t both = __shfl_sync(kAllLanes, uint64_t{pair.y} << 32 | pair.x, source, lanes_);
    return {static_cast<uint32_t>(both), static_cast<uint32_t>(both >> 32)};
  }

  /// A carry from the lane below stops at the second limb, which may end up to 2^7 too large. The
  /// last lane has none for the first, as a digit is below R.
  __device__ void carry_through(uint64_t (&columns)[kLimbs]) const {
    uint64_t carry = 0;
#pragma unroll
    for (uint32_t j = 0; j < kLimbs; ++j) {
      carry += columns[j];
      columns[j] = limb_of(carry);
      carry >>= kTeamLimbBits;
    }
    carry = columns[0] + __shfl_sync(kAllLanes, carry, lane_ + lanes_ - 1, lanes_);
    columns[0] = limb_of(carry);
    columns[1] += carry >> kTeamLimbBits;
  }

  uint32_t n_[kLimbs];
  uint32_t lanes_;
  uint32_t lane_;
  uint32_t inverse_;
};

}  // namespace octopir::kernels::cuda
