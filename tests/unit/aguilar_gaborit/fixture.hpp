#pragma once

#include "base/keystream.hpp"
#include "schemes/aguilar_gaborit/aguilar_gaborit.hpp"
#include "schemes/aguilar_gaborit/box.hpp"
#include "tests/support/local.hpp"
#include "tests/support/support.hpp"

namespace octopir::aguilar_gaborit {

/// The scheme on a box of the test's choosing, even one that could not be chosen.
inline Scheme scheme_on(Blocks blocks, const std::vector<u64>& sides) {
  const Box box(blocks, sides);
  const Profile profile{.name = "aguilar-gaborit", .stages = stages_of(box), .geometry = box};
  return {profile, make_client(profile)};
}

inline Bytes payload_of(Blocks blocks) { return test::seeded_bytes(5, blocks.total_bytes()); }

inline Bytes block_of(ByteView payload, Blocks blocks, u64 index) {
  return copy_of(payload.subspan(index * blocks.bytes, blocks.bytes));
}

inline Bytes answer(const Scheme& scheme, const Request& request, ByteView payload) {
  return answer_locally(scheme, request.queries, payload).front().bytes;
}

inline Bytes decode(const Scheme& scheme, u64 index, const Request& request, Bytes reply) {
  const std::optional<Reply> replies[]{Reply{std::move(reply)}};
  return scheme.client->decode({&index, 1}, request.secret, replies).blocks.front();
}

inline Request request_for(const Scheme& scheme, u64 index) {
  return scheme.client->query({&index, 1}, {});
}

/// The error that `work` fails with, or one with Status::done.
template <class Work>
Error error_of(Work&& work) {
  try {
    work();
  } catch (const Error& error) {
    return error;
  }
  return {Status::done, "no error"};
}

}  // namespace octopir::aguilar_gaborit
