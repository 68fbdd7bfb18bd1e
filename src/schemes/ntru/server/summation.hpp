// What both methods share: each reply ciphertext is a sum over rows, modulo each prime.
//
// Those sums are exact, and nothing is rounded until the ranks' sums have been added. So the reply
// does not depend on how the rows are split, or on the order in which threads finish.
#pragma once

#include <array>
#include <mutex>
#include <vector>

#include "schemes/ntru/ring.hpp"
#include "schemes/ntru/server/batch.hpp"

namespace octopir::ntru {

class Summation : public Evaluation, public HasLaterStages {
 public:
  /// For each ciphertext and prime, the n coefficients as 64-bit words.
  Parts finish_scan() final;

  Parts evaluate(u64 /*stage*/, Range rows, const Parts& inputs) final {
    return finish_replies(plan_, rows, inputs);
  }

 protected:
  /// The sums are of polynomials, by `add`, or of products of spectra, by `add_product`.
  enum class Summands { polynomials, products };

  /// One prime's residues of one reply ciphertext.
  struct Place {
    u64 query = 0;
    u64 ciphertext = 0;
    u64 prime = 0;
  };

  Summation(const Plan& plan, u64 queries, Summands summands);

  // Any threads may call these at once.
  void add(Place place, const u32* coefficients);
  void add_product(Place place, const u32* a, const u32* b);

  const Plan plan_;
  const ParameterSet& set_;
  const Ring& ring_;
  const u64 queries_;
  const u64 primes_;  ///< at the level of the sums

 private:
  Residues& sum_of(Place place) {
    return sums_[place.query * plan_.ciphertexts + place.ciphertext];
  }
  std::mutex& mutex_of(Place place) {
    return mutexes_[(place.ciphertext * primes_ + place.prime) % mutexes_.size()];
  }

  Summands summands_;
  std::vector<Residues> sums_;
  std::array<std::mutex, 256> mutexes_;
};

std::unique_ptr<Evaluation> begin_paper(const Plan& plan, std::vector<Leaves> queries);

/// With no `rows` to scan, it makes no tables.
std::unique_ptr<Evaluation> begin_tuned(const Plan& plan, const std::vector<Leaves>& queries,
                                        Range rows);

}  // namespace octopir::ntru
