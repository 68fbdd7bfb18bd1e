#include "serve/host.hpp"

#include "base/log.hpp"
#include "base/text.hpp"
#include "protocol/parameters.hpp"
#include "schemes/batches.hpp"
#include "schemes/choice.hpp"
#include "schemes/registry.hpp"
#include "serve/weight.hpp"

namespace octopir {

Host::Host(const World& world, const fs::path& database, const Settings& settings,
           const std::function<Scheme(const Directory&)>& choose_scheme)
    : ranks_(world.ranks) {
  ranks_.agree([&] { database_.emplace(database); });
  const Digest leaders = ranks_.collect(database_->digest()).front();
  ranks_.agree([&] {
    if (database_->digest() != leaders) {
      fail(Status::bad_input, "{} differs between ranks 0 and {}; give every node the same copy",
           database.string(), ranks_.rank());
    }
    scheme_ = choose_scheme(*database_);
    wire_.emplace(leaders, database_->shape(), profile());
    for (const u64 size : kBatchSizes) {
      if (auto coded = coded_profile(profile(), size)) coded_.emplace(size, std::move(*coded));
    }
    pass_weight_ = settings.integer("query.batch", 1, kMaxRecords).value_or(kUsualPassWeight);
    resources_ = resources_in(settings, world, profile(), ranks_.size());
    // A message, and its items apart from it.
    if (wire_->query_message_bytes() + wire_->reply_message_bytes() > world.memory_bytes / 2) {
      fail(Status::environment,
           "a query of {} and its reply of {} do not fit twice in a rank's {} of memory; choose "
           "another scheme, or fewer ranks on a node",
           human_bytes(wire_->query_message_bytes()), human_bytes(wire_->reply_message_bytes()),
           human_bytes(world.memory_bytes));
    }
  });
  warn_if_weak(profile(), warn);
  use_threads(resources_, world);
}

Host::Host(const World& world, const fs::path& database, const Settings& settings)
    : Host(world, database, settings, [&](const Directory& directory) {
        const Blocks blocks{directory.shape().blocks, directory.shape().block_bytes};
        if (leaves_choice(settings)) note(automatic_choice(blocks, settings).reason);
        return make_scheme(blocks, settings);
      }) {}

const Answerer& Host::load() {
  if (!answerer_) answerer_.emplace(ranks_, scheme_, *database_, resources_);
  return *answerer_;
}

Publication Host::publish() {
  const Bytes hint = profile().hint_bytes > 0 ? load().hint() : Bytes{};
  Publication made;
  ranks_.on_leader([&] { made = make_publication(*database_, profile(), hint); });
  return made;
}

const Profile& Host::form(u64 coded_size) const {
  return coded_size > 0 ? coded_.at(coded_size) : profile();
}

std::vector<Bytes> Host::answer(std::span<const Wire::Order* const> orders) {
  std::vector<Query> queries;
  ranks_.on_leader([&] {
    for (const Wire::Order* order : orders) {
      queries.insert(queries.end(), order->queries.begin(), order->queries.end());
    }
  });
  const auto [count, coded_size] = ranks_.announce(
      std::array<u64, 2>{queries.size(), orders.empty() ? 0 : orders.front()->coded_size});

  const u64 step = queries_weighing(pass_weight_, coded_size, *wire_);
  std::vector<Reply> replies;
  for (u64 first = 0; first < count; first += step) {
    const Range mine = Range{first, first + step}.overlap({0, queries.size()});
    const auto pass =
        mine.empty() ? std::span<Query>() : std::span(queries).subspan(first, mine.size());
    std::ranges::move(load().answer(pass, form(coded_size)).replies, std::back_inserter(replies));
  }

  std::vector<Bytes> messages;
  ranks_.on_leader([&] {
    std::span<const Reply> left = replies;
    for (const Wire::Order* order : orders) {
      messages.push_back(wire_->write_reply(*order, left.first(order->queries.size())));
      left = left.subspan(order->queries.size());
    }
  });
  return messages;
}

std::optional<std::string> Host::objection_to(const Wire::Order& order) const {
  try {
    make_server(form(order.coded_size))->begin(order.queries, Range{});
    return std::nullopt;
  } catch (const Error& error) {
    if (error.status() != Status::bad_input) throw;
    return error.what();
  }
}

}  // namespace octopir
