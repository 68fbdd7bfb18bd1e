// The messages of a lookup: a query to each server, and its reply.
#pragma once

#include "layout/layout.hpp"
#include "protocol/envelope.hpp"
#include "schemes/scheme.hpp"

namespace octopir {

/// How many queries a server gets for this many lookups: fewer where a query bundles them.
inline u64 queries_for(const Profile& profile, const Shape& shape, u64 lookups) {
  return ceil_div(lookups * layout_of(shape).blocks_per_lookup(), profile.blocks_per_query);
}

/// The size and number of the queries and replies of every lookup in one database.
class Wire {
 public:
  Wire(const Digest& database, const Shape& shape, const Profile& profile);

  const Subject& subject() const { return subject_; }
  u64 queries() const { return queries_; }
  u64 query_message_bytes() const;
  u64 reply_message_bytes() const;

  /// One lookup's queries for one server.
  struct Order {
    u64 server = 0;
    Digest seal{};
    std::vector<Query> queries;
  };

  /// That server's replies to them.
  struct Delivery {
    u64 server = 0;
    Digest query_seal{};
    std::vector<Reply> replies;
  };

  Bytes write_query(u64 server, std::span<const Query> queries) const;
  Order read_query(ByteView message, const std::string& origin) const;

  Bytes write_reply(const Order& order, std::span<const Reply> replies) const;
  Delivery read_reply(ByteView message, const std::string& origin) const;

 private:
  template <class Item>
  std::vector<Item> items_in(Opened& message, u64 each_bytes) const;
  u64 server_in(Opened& message) const;

  Subject subject_;
  std::string parameters_;
  u64 servers_;
  u64 queries_;
  u64 query_bytes_;
  u64 reply_bytes_;
};

/// The scheme that a query was made with, for a server that has not chosen one.
Scheme scheme_of_query(ByteView message, const std::string& origin, const Directory& database,
                       const Settings& wishes);

}  // namespace octopir
