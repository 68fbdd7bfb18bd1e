#include "protocol/wire.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "protocol/parameters.hpp"
#include "schemes/batches.hpp"

namespace octopir {
namespace {

/// A served message is about one pass's work: a single coded query, or this many plain ones, and
/// fewer if they and their replies would pass this size.
constexpr u64 kMostServedQueries = 64;
constexpr u64 kMostServedBytes = 64 * kMiB;

constexpr u64 kMostQueriesInFile = u64{1} << 20;

std::vector<Form> forms_of(const Profile& profile, u64 version, u64 lookup_blocks) {
  const u64 lookup_queries = ceil_div(lookup_blocks, profile.blocks_per_query);
  Form plain{0,
             {lookup_queries, lookup_queries + 1},
             profile.key_bytes + profile.query_bytes,
             profile.reply_bytes};
  if (version == 1) {
    plain.fewest_in_list = ceil_div(kSmallestBatch * lookup_blocks, profile.blocks_per_query);
    return {plain};
  }
  const u64 fitting = kMostServedBytes / (plain.query_bytes + plain.reply_bytes);
  plain.queries = {1, std::clamp<u64>(fitting, 1, kMostServedQueries) + 1};
  std::vector<Form> forms{plain};
  for (const u64 size : kBatchSizes) {
    const std::optional<Profile> coded = coded_profile(profile, size);
    if (coded) forms.push_back({size, {1, 2}, coded->query_bytes, coded->reply_bytes});
  }
  return forms;
}

template <class Item>
void add_items(std::vector<MessageField>& fields, std::span<const Item> items) {
  fields.emplace_back(u64{items.size()});
  fields.emplace_back(u64{items.front().bytes.size()});
  for (const Item& item : items) fields.emplace_back(ByteView(item.bytes));
}

template <class Item>
std::vector<Item> items_in(Opened& message, const Form& form, u64 each_bytes) {
  const u64 count = message.number();
  const u64 size = message.number();
  Range counts = form.queries;
  if (count < form.fewest_in_list) counts.end = counts.begin + 1;
  if (!counts.contains(count) || size != each_bytes) {
    message.refuse(fmt::format("malformed: it holds {} of {}, where a lookup has {}{} of {}",
                               counted(count, "item"), counted(size, "byte"),
                               counts.size() > 1 ? "up to " : "", counts.end - 1,
                               with_commas(each_bytes)));
  }
  std::vector<Item> items;
  while (items.size() < count) items.push_back({copy_of(message.bytes(size))});
  message.finish();
  return items;
}

}  // namespace

Wire::Wire(const Digest& database, const Shape& shape, const Profile& profile)
    : subject_(subject_for(database, shape, profile)),
      parameters_(parameters_text(profile)),
      servers_(profile.servers),
      queries_(queries_for(profile, shape, 1)),
      forms_(forms_of(profile, version(), blocks_for(shape, {}))) {}

u64 Wire::query_message_bytes(const Form& form, u64 queries) const {
  const u64 numbers = version() == 1 ? 4 : 5;
  return kEnvelopeBytes + numbers * sizeof(u64) + parameters_.size() + queries * form.query_bytes;
}

u64 Wire::reply_message_bytes(const Form& form, u64 queries) const {
  const u64 numbers = version() == 1 ? 3 : 4;
  return kEnvelopeBytes + numbers * sizeof(u64) + sizeof(Digest) + queries * form.reply_bytes;
}

u64 Wire::most_query_message_bytes() const {
  u64 most = 0;
  for (const Form& form : forms_) {
    most = std::max(most, query_message_bytes(form, form.queries.end - 1));
  }
  return most + slack_bytes();
}

u64 Wire::most_reply_message_bytes(u64 query_bytes) const {
  const u64 room = query_bytes - std::min(query_bytes, query_message_bytes(forms_.front(), 0));
  u64 most = 0;
  for (const Form& form : forms_) {
    const u64 fitting = form.query_bytes == 0 ? ~u64{0} : room / form.query_bytes;
    most = std::max(most, reply_message_bytes(form, std::min(fitting, form.queries.end - 1)));
  }
  return most;
}

const Form* Wire::form(u64 coded_size) const {
  const auto found = std::ranges::find(forms_, coded_size, &Form::coded_size);
  return found == forms_.end() ? nullptr : &*found;
}

Limits Wire::limits() const {
  Limits most;
  for (const Form& form : forms_) most[form.coded_size] = form.queries.end - 1;
  return most;
}

void Wire::narrow(const Limits& theirs) {
  if (version() == 1) return;
  for (Form& form : forms_) {
    const u64 most = theirs.contains(form.coded_size) ? theirs.at(form.coded_size) : 0;
    form.queries.end = std::min(form.queries.end - 1, most) + 1;
  }
  std::erase_if(forms_, [](const Form& form) { return form.queries.empty(); });
}

Wire Wire::for_files() const {
  Wire wide = *this;
  for (Form& form : wide.forms_) form.queries.end = kMostQueriesInFile + 1;
  return wide;
}

u64 Wire::server_in(Opened& message) const {
  const u64 server = message.number();
  if (server >= servers_) {
    message.refuse(fmt::format("malformed: it names server {}, but the servers are 0 to {}", server,
                               servers_ - 1));
  }
  return server;
}

const Form& Wire::form_in(Opened& message) const {
  const u64 coded_size = version() == 1 ? 0 : message.number();
  const Form* found = form(coded_size);
  if (found == nullptr) {
    message.refuse(fmt::format("it has form {}, which the terms do not list", coded_size));
  }
  return *found;
}

Bytes Wire::write_query(u64 server, std::span<const Query> queries, u64 coded_size) const {
  std::vector<MessageField> fields{Sized{bytes_of(parameters_)}, server};
  if (version() > 1) fields.emplace_back(coded_size);
  add_items(fields, queries);
  return seal(Kind::query, subject_, fields);
}

Wire::Order Wire::read_query(ByteView message, const std::string& origin) const {
  Opened opened(message, Kind::query, origin);
  opened.require(subject_);
  if (text_of(opened.sized()) != parameters_) {
    opened.refuse("malformed: its parameters are not those that its fingerprint names");
  }
  const u64 server = server_in(opened);
  const Form& form = form_in(opened);
  return {server, seal_of(message), items_in<Query>(opened, form, form.query_bytes),
          form.coded_size};
}

Bytes Wire::write_reply(const Order& order, std::span<const Reply> replies) const {
  std::vector<MessageField> fields{ByteView(order.seal), order.server};
  if (version() > 1) fields.emplace_back(order.coded_size);
  add_items(fields, replies);
  return seal(Kind::reply, subject_, fields);
}

Wire::Delivery Wire::read_reply(ByteView message, const std::string& origin) const {
  Opened opened(message, Kind::reply, origin);
  opened.require(subject_);
  const Digest query_seal = opened.digest();
  const u64 server = server_in(opened);
  const Form& form = form_in(opened);
  return {server, query_seal, items_in<Reply>(opened, form, form.reply_bytes), form.coded_size};
}

Scheme scheme_of_query(ByteView message, const std::string& origin, const Directory& database,
                       const Settings& wishes) {
  Opened opened(message, Kind::query, origin);
  opened.require(
      {database.digest(), opened.subject().fingerprint, message_version_for(database.shape())});
  return rebuild_scheme(opened, database.shape(), text_of(opened.sized()), wishes);
}

}  // namespace octopir
