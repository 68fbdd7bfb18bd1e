// SimplePIR with no hint to download. The server packs the words of its scan, d at a time, into
// ring ciphertexts by InspiRING (Mahdavi, Patel, Seo and Yeo, 2025, Algorithm 1).
//
//   the paper           here
//   A, b                the hint's columns, and the scan's words
//   a_agg[j]            row g / 2 of a Square, for the automorphism x -> x^g
//   K_g, K_h            kTurn, kFlip
//   w, y                a Switch's public masks, and the query's key polynomials
//   a_fin, b_fin        a reply's mask and body
//
// It departs from the paper in two ways. The digits leave out a residue's lowest bits. And the
// online part of all the switches by K_g, which is linear in y, is one stored matrix of small
// integers, which the scan's own kernel multiplies.
#pragma once

#include "schemes/lwe/grid.hpp"

namespace octopir {

SchemeType inspire_type();

namespace inspire {

extern const lwe::Footprint kFootprint;

/// A reply has a word for each padded column: ring after ring, with the pieces of a ring together.
/// Its upper bits are a coefficient of the mask, and its lower ones a coefficient of the body.
inline constexpr u64 kBodyBits = 13;
inline constexpr u64 kMaskBits = 32 - kBodyBits;

std::unique_ptr<const Client> make_client(const Profile& profile);

/// A word for each column of each piece, which is 2^24 times the byte, plus the noise.
Secret decrypt(const lwe::Grid& grid, const Secret& secret, ByteView reply);

}  // namespace inspire
}  // namespace octopir
