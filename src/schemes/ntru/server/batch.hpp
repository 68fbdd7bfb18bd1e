// The two ends of an answer, which run on the processor even where a GPU does the rest.
#pragma once

#include "schemes/ntru/plan.hpp"
#include "schemes/ntru/residues.hpp"
#include "schemes/server.hpp"

namespace octopir::ntru {

/// One query: a ciphertext for each leaf of the circuit.
using Leaves = std::vector<Poly>;

/// Refuses a malformed query, and a batch that would take too much memory.
std::vector<Leaves> read_batch(const Plan& plan, std::span<const Query> batch);

/// Reduces the ranks' sums of some ciphertexts, switches them if that is still to do, and packs.
Parts finish_replies(const Plan& plan, Range ciphertexts, const Parts& sums);

}  // namespace octopir::ntru
