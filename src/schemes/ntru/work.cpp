#include "schemes/ntru/work.hpp"

#include <cmath>

namespace octopir::ntru {
namespace {

constexpr double kPointAndLevel = 0.15;  ///< of a transform, in nanoseconds of one core

// In transforms modulo one prime.
constexpr double kProduct = 3.5;  ///< of ciphertexts, with its reduction and its switch
constexpr double kPiece = 1.2;    ///< a plaintext's transform, and its product with a table's entry
constexpr double kBitPlane = 0.01;  ///< one bit of a bundled piece
constexpr double kMessage = 4;      ///< reading or writing a ciphertext
constexpr double kDecryption = 2;
constexpr double kKey = 60;

}  // namespace

Work work_of(const Plan& plan) {
  const ParameterSet& set = *plan.set;
  const double transform = kPointAndLevel * real(set.points()) * std::log2(real(set.points())) *
                           real(set.primes_at(plan.summed_level()));
  const double pieces = real(plan.ciphertexts);
  Work work{.query = (kKey + real(set.leaves()) * kMessage) * transform,
            .scan = pieces * kMessage * transform,
            .repeated = real(set.leaves()) * kMessage * transform,
            .decode = (2 * real(set.depth) * kProduct + pieces * kDecryption) * transform};
  if (!plan.tuned()) {
    work.scan += real(plan.products()) * kProduct * transform;
    return work;
  }

  const bool single = plan.mode == Mode::single;
  const u64 groups = ceil_div(plan.entries, plan.group_entries());
  const u64 data_products = plan.ciphertexts * (groups + (single ? plan.entries : 0));
  const double each_piece = single ? kPiece : kBitPlane * real(plan.piece_bits);
  work.repeated += real(plan.products() - data_products - groups) * kProduct * transform;
  work.scan += (real(groups) * (1 + pieces) * kProduct + real(plan.entries) * pieces * each_piece) *
               transform;
  return work;
}

}  // namespace octopir::ntru
