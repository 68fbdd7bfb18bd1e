// The part of packing that no query changes: the highlighted steps of the paper's Algorithm 1.
#pragma once

#include "schemes/inspire/prepared.hpp"

namespace octopir::inspire {

/// From the spectra of the hint's d columns. It works in 12 d^2 bytes of its own.
void prepare(const lwe::Ring& ring, lwe::WordView hint, ByteSpan prepared);

/// Refuses the database as bad input, if the matrix's entries between them have a bit beyond 16.
void expect_short_entries(u32 all_bits);

}  // namespace octopir::inspire
