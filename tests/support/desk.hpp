// A whole server for a session's tests: messages in and out, with no ranks and no network.
#pragma once

#include "client/session.hpp"
#include "schemes/registry.hpp"
#include "store/database_file.hpp"
#include "tests/support/local.hpp"

namespace octopir::test {

inline void ignore_warning(std::string_view /*warning*/) {}

/// One version of a database, under a scheme that has no hint.
struct Desk {
  Desk(const fs::path& path, const Settings& settings)
      : database(path),
        scheme(make_scheme({database.shape().blocks, database.shape().block_bytes}, settings)),
        wire(database.digest(), database.shape(), scheme.profile),
        published(make_publication(database, scheme.profile, {})),
        payload(database.shape().payload_bytes()) {
    database.load(0, payload);
  }

  Offer offer() const { return offers_in(published.terms, "desk").front(); }

  Bytes answer(ByteView query) const {
    const Wire::Order order = wire.read_query(query, "query");
    const Scheme form{coded_profile(scheme.profile, order.coded_size).value_or(scheme.profile)};
    return wire.write_reply(order, answer_locally(form, order.queries, payload));
  }

  std::vector<Arrival> carry(const Errands& errands) const {
    std::vector<Arrival> arrivals;
    for (const auto& [server, query] : errands.list) {
      arrivals.push_back({fmt::format("server {}", server), server,
                          errands.kind == Kind::terms       ? published.terms
                          : errands.kind == Kind::directory ? published.directory
                                                            : answer(query)});
    }
    return arrivals;
  }

  Session unready_session(Wishes wishes = {}) const {
    return {Informant::every_server, std::vector<std::string>(scheme.profile.servers),
            std::move(wishes)};
  }

  void prepare(Session& session) const {
    while (const auto errands = session.next_errands())
      session.take(carry(*errands), ignore_warning);
  }

  DatabaseFile database;
  Scheme scheme;
  Wire wire;
  Publication published;
  Bytes payload;
};

/// Gives a message the length and the SHA-256 that suit it, as a forger would.
inline void reseal(ByteSpan message) {
  if (message.size() < kEnvelopeBytes) return;
  std::ranges::copy(bytes_of(u64{message.size()}), &message[16]);
  const ByteSpan sealed = message.first(message.size() - sizeof(Digest));
  std::ranges::copy(sha256(sealed), sealed.end());
}

}  // namespace octopir::test
