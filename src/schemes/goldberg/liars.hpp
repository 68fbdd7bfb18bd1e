// Which of the replies to believe.
//
// Of k replies, call t + 2 or more a group if they lie on polynomials of degree t in every byte.
// (Any t + 1 do.) A group is believed if it leaves out at most (k - t - 1) / 2 replies, the bound
// of unique decoding, or if it is proved to be the only group. A mere majority among several groups
// is not enough: liars who agree with each other look exactly like honest servers.
#pragma once

#include "schemes/goldberg/shamir.hpp"

namespace octopir::goldberg {

/// The most subsets of t + 1 replies that are tried, when algebra does not settle the matter.
inline constexpr u64 kMaxSubsets = 100'000;

/// The servers of the group that is believed; all of them if there are only t + 1. Fails with
/// Status::bad_reply if there is none. The outcome and the time depend on the errors alone.
Servers honest_servers(const Shares& replies, u64 privacy);

/// Berlekamp and Massey's algorithm: the shortest recurrence that makes `sequence`, as a monic
/// polynomial with its leading coefficient first.
Bytes minimal_polynomial(ByteView sequence);

Servers all_but(const Servers& servers, const Servers& left_out);

}  // namespace octopir::goldberg
