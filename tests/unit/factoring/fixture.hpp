// What the tests of ko, gentry-ramzan and bgn share.
#pragma once

#include <gmock/gmock.h>

#include "kernels/runtime/isa.hpp"
#include "schemes/bigint/factoring.hpp"
#include "tests/support/schemes.hpp"
#include "tests/support/support.hpp"

namespace octopir::test {

using bigint::Integer;
using Integers = std::vector<Integer>;

inline Integers integers_of(ByteView message, u64 bytes) {
  Integers values;
  for (u64 at = 0; at < message.size(); at += bytes)
    values.push_back(bigint::integer_of(message.subspan(at, bytes)));
  return values;
}

/// `message` with `value` in its field number `index`.
inline Bytes with_field(Bytes message, u64 bytes, u64 index, const Integer& value) {
  bigint::write_integer(value, ByteSpan(message).subspan(index * bytes, bytes));
  return message;
}

inline Integer seeded_integer(u64 seed, u64 bytes) {
  return bigint::integer_of(seeded_bytes(seed, bytes));
}

inline bool is_prime(const Integer& value) { return mpz_probab_prime_p(value.get_mpz_t(), 25) > 0; }

inline Bytes block_at(ByteView payload, Blocks blocks, u64 index) {
  return copy_of(payload.subspan(index * blocks.bytes, blocks.bytes));
}

/// Matches an action that fails with `status`, and says `words`.
inline auto fails(Status status, const std::string& words) {
  return testing::Throws<Error>(
      testing::AllOf(testing::Property(&Error::status, status),
                     testing::Property(&Error::what, testing::HasSubstr(words))));
}

/// Calls `check` under each cap on the instruction set.
template <class Check>
void on_every_isa(Check check) {
  const kernels::Isa cap = kernels::isa_cap();
  for (const kernels::Isa isa : kernels::kIsas) {
    SCOPED_TRACE(name_of(isa));
    kernels::set_isa_cap(std::min(isa, cap));
    check();
  }
  kernels::set_isa_cap(cap);
}

}  // namespace octopir::test
