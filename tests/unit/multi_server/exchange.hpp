// A multi-server scheme on a seeded database, with every server in this process.
#pragma once

#include "kernels/probe/resident.hpp"
#include "tests/support/local.hpp"

namespace octopir {

using Options = std::vector<std::pair<std::string, u64>>;
using ReplyList = std::vector<std::optional<Reply>>;

inline Scheme scheme_of(const SchemeType& type, Blocks blocks, const Options& options = {}) {
  Settings settings;
  for (const auto& [name, value] : options) {
    settings.set("scheme." + name, {{static_cast<std::int64_t>(value)}, "test"});
  }
  return type.make(blocks, settings);
}

struct Exchanges {
  Exchanges(const SchemeType& type, Blocks shape, const Options& options = {})
      : blocks(shape),
        scheme(scheme_of(type, shape, options)),
        database(kernels::seeded_bytes(shape.total_bytes(), 1)) {}

  Request query(u64 index) const { return scheme.client->query({&index, 1}, {}); }

  ReplyList answer(const Request& request, ByteView payload) const {
    const std::vector<Reply> replies = answer_locally(scheme, request.queries, payload);
    return {replies.begin(), replies.end()};
  }

  Decoded decode(u64 index, const ReplyList& replies) const {
    return scheme.client->decode({&index, 1}, {}, replies);
  }

  Bytes block(u64 index) const {
    return copy_of(ByteView(database).subspan(index * blocks.bytes, blocks.bytes));
  }

  Blocks blocks;
  Scheme scheme;
  Bytes database;
};

}  // namespace octopir
