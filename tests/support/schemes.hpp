// Any registered scheme in one process, for tests and benchmarks.
#pragma once

#include <map>

#include "schemes/registry.hpp"
#include "tests/support/local.hpp"

namespace octopir::test {

using Options = std::map<std::string, std::int64_t>;

/// With `scheme.insecure` set.
inline Scheme scheme_named(const std::string& name, Blocks blocks, const Options& options = {}) {
  Settings settings;
  settings.set("scheme.name", {{name}, "test"});
  settings.set("scheme.insecure", {{true}, "test"});
  for (const auto& [key, value] : options) settings.set("scheme." + key, {{value}, "test"});
  return make_scheme(blocks, settings);
}

inline u64 count_named(const Figures& figures, const std::string& name) {
  return std::get<u64>(std::map(figures.begin(), figures.end()).at(name));
}

/// One query to a scheme of one server and no hint.
struct Lookup {
  Lookup(const Scheme& asked, u64 wanted)
      : scheme(asked), block(wanted), request(scheme.client->query({&block, 1}, {})) {}

  Bytes& query() { return request.queries[0].bytes; }

  Bytes answer(ByteView payload) const {
    return std::move(answer_locally(scheme, request.queries, payload)[0].bytes);
  }

  Bytes decode(Bytes reply) const {
    const std::optional<Reply> only(Reply{std::move(reply)});
    return scheme.client->decode({&block, 1}, request.secret, {&only, 1}).blocks.at(0);
  }

  const Scheme& scheme;
  u64 block;
  Request request;
};

}  // namespace octopir::test
