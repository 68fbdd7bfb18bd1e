#include "protocol/wire.hpp"

#include "base/text.hpp"
#include "protocol/parameters.hpp"

namespace octopir {
namespace {

template <class Item>
void add_items(std::vector<MessageField>& fields, std::span<const Item> items, u64 each_bytes) {
  fields.emplace_back(u64{items.size()});
  fields.emplace_back(each_bytes);
  for (const Item& item : items) fields.emplace_back(ByteView(item.bytes));
}

}  // namespace

Wire::Wire(const Digest& database, const Shape& shape, const Profile& profile)
    : subject_{database, fingerprint(database, profile)},
      parameters_(parameters_text(profile)),
      servers_(profile.servers),
      queries_(queries_for(profile, shape, 1)),
      query_bytes_(profile.key_bytes + profile.query_bytes),
      reply_bytes_(profile.reply_bytes) {}

u64 Wire::query_message_bytes() const {
  return kEnvelopeBytes + 4 * sizeof(u64) + parameters_.size() + queries_ * query_bytes_;
}

u64 Wire::reply_message_bytes() const {
  return kEnvelopeBytes + 3 * sizeof(u64) + sizeof(Digest) + queries_ * reply_bytes_;
}

template <class Item>
std::vector<Item> Wire::items_in(Opened& message, u64 each_bytes) const {
  const u64 count = message.number();
  const u64 size = message.number();
  if (count != queries_ || size != each_bytes) {
    message.refuse(fmt::format("malformed: it holds {} of {}, where a lookup has {} of {}",
                               counted(count, "item"), counted(size, "byte"), queries_,
                               with_commas(each_bytes)));
  }
  std::vector<Item> items(count);
  for (Item& item : items) item.bytes = copy_of(message.bytes(size));
  message.finish();
  return items;
}

u64 Wire::server_in(Opened& message) const {
  const u64 server = message.number();
  if (server >= servers_) {
    message.refuse(fmt::format("malformed: it names server {}, but the servers are 0 to {}", server,
                               servers_ - 1));
  }
  return server;
}

Bytes Wire::write_query(u64 server, std::span<const Query> queries) const {
  std::vector<MessageField> fields{Sized{bytes_of(parameters_)}, server};
  add_items(fields, queries, query_bytes_);
  return seal(Kind::query, subject_, fields);
}

Wire::Order Wire::read_query(ByteView message, const std::string& origin) const {
  Opened opened(message, Kind::query, origin);
  opened.require(subject_);
  if (text_of(opened.sized()) != parameters_) {
    opened.refuse("malformed: its parameters are not those that its fingerprint names");
  }
  return {server_in(opened), seal_of(message), items_in<Query>(opened, query_bytes_)};
}

Bytes Wire::write_reply(const Order& order, std::span<const Reply> replies) const {
  std::vector<MessageField> fields{ByteView(order.seal), order.server};
  add_items(fields, replies, reply_bytes_);
  return seal(Kind::reply, subject_, fields);
}

Wire::Delivery Wire::read_reply(ByteView message, const std::string& origin) const {
  Opened opened(message, Kind::reply, origin);
  opened.require(subject_);
  const Digest query_seal = opened.digest();
  return {server_in(opened), query_seal, items_in<Reply>(opened, reply_bytes_)};
}

Scheme scheme_of_query(ByteView message, const std::string& origin, const Directory& database,
                       const Settings& wishes) {
  Opened opened(message, Kind::query, origin);
  opened.require({database.digest(), opened.subject().fingerprint});
  return rebuild_scheme(opened, database.shape(), text_of(opened.sized()), wishes);
}

}  // namespace octopir
