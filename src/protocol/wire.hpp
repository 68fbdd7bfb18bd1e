// The messages of a lookup: a query to each server, and its reply.
#pragma once

#include <map>

#include "layout/layout.hpp"
#include "protocol/envelope.hpp"
#include "schemes/scheme.hpp"

namespace octopir {

/// How many queries a server gets for this many lookups: fewer where a query bundles them.
inline u64 queries_for(const Profile& profile, const Shape& shape, u64 lookups,
                       std::optional<u64> max_bytes = {}) {
  return ceil_div(lookups * blocks_for(shape, max_bytes), profile.blocks_per_query);
}

/// A kind of request, and the items that its messages hold.
struct Form {
  u64 coded_size = 0;  ///< the blocks that a query of the batch code fetches; 0 for plain queries
  Range queries;       ///< how many one message may hold
  u64 query_bytes = 0;
  u64 reply_bytes = 0;
  u64 fewest_in_list = 0;  ///< in version 1, a file with fewer queries than this holds one lookup
};

/// The forms that a server takes, by their coded size, each with the most queries in a message.
using Limits = std::map<u64, u64>;

/// The size and number of the queries and replies in one database's messages.
class Wire {
 public:
  Wire(const Digest& database, const Shape& shape, const Profile& profile);

  const Subject& subject() const { return subject_; }
  u64 version() const { return subject_.message_version; }

  /// Of one lookup.
  u64 queries() const { return queries_; }
  u64 query_message_bytes() const { return query_message_bytes(forms_.front(), queries_); }
  u64 reply_message_bytes() const { return reply_message_bytes(forms_.front(), queries_); }

  u64 query_message_bytes(const Form& form, u64 queries) const;
  u64 reply_message_bytes(const Form& form, u64 queries) const;

  /// What a reader allows beyond those, for fields that it does not know.
  u64 slack_bytes() const { return version() > 1 ? kMaxTaggedBytes : 0; }

  /// Of any query message, and of the reply to any that is no longer than `query_bytes`.
  u64 most_query_message_bytes() const;
  u64 most_reply_message_bytes(u64 query_bytes = ~u64{0}) const;

  /// Null for a form that is not taken.
  const Form* form(u64 coded_size) const;

  Limits limits() const;

  /// Keeps within what a server takes. That includes one plain query.
  void narrow(const Limits& theirs);

  /// For files, which wait in no queue: one message holds all that a client asks.
  Wire for_files() const;

  /// One message's queries for one server.
  struct Order {
    u64 server = 0;
    Digest seal{};
    std::vector<Query> queries;
    u64 coded_size = 0;
  };

  /// That server's replies to them.
  struct Delivery {
    u64 server = 0;
    Digest query_seal{};
    std::vector<Reply> replies;
    u64 coded_size = 0;
  };

  Bytes write_query(u64 server, std::span<const Query> queries, u64 coded_size = 0) const;
  Order read_query(ByteView message, const std::string& origin) const;

  Bytes write_reply(const Order& order, std::span<const Reply> replies) const;
  Delivery read_reply(ByteView message, const std::string& origin) const;

 private:
  u64 server_in(Opened& message) const;
  const Form& form_in(Opened& message) const;

  Subject subject_;
  std::string parameters_;
  u64 servers_;
  u64 queries_;
  std::vector<Form> forms_;  ///< the plain one first
};

/// The scheme that a query was made with, for a server that has not chosen one.
Scheme scheme_of_query(ByteView message, const std::string& origin, const Directory& database,
                       const Settings& wishes);

}  // namespace octopir
