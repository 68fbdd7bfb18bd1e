#include "study/deployment.hpp"

#include <algorithm>
#include <limits>

namespace octopir {
namespace {

/// The stale servers' database is synthetic, from a seed that no deck can name.
constexpr u64 kStaleSeed = std::numeric_limits<u64>::max();

/// Room for messages that are about to arrive.
template <class Message>
std::vector<Message> blank(u64 count, u64 bytes) {
  std::vector<Message> messages(count);
  for (Message& message : messages) message.bytes.resize(bytes);
  return messages;
}

}  // namespace

Deployment::Deployment(const Ranks& world, const Scheme& scheme, const Database& database,
                       DeploymentOptions options)
    : world_(world),
      scheme_(scheme),
      options_(std::move(options)),
      placement_{world.size(), scheme.profile.servers},
      servers_(placement_.servers_of(world.rank())),
      group_(world.split(servers_.begin)) {
  options_.behaviour.resize(placement_.servers, Behaviour::honest);
  const std::optional<Gpu> gpu = claim_gpu(world, scheme, options_.resources);
  in_groups([&] { load_shards(database, gpu); });
}

void Deployment::in_groups(const std::function<void()>& work) const {
  std::exception_ptr failure;
  try {
    work();
  } catch (const SharedError&) {
    failure = std::current_exception();
  }
  world_.agree([&] {
    if (failure) std::rethrow_exception(failure);
  });
}

void Deployment::load_shards(const Database& database, std::optional<Gpu> gpu) {
  const auto mine = std::span(options_.behaviour).subspan(servers_.begin, servers_.size());
  const u64 stale = std::ranges::count(mine, Behaviour::stale);
  const bool honest = stale < mine.size() || scheme_.profile.hint_bytes > 0;
  const u64 shards = honest && stale > 0 ? 2 : 1;
  const u64 memory_bytes = options_.resources.memory_bytes / shards;
  if (gpu) gpu->memory_bytes /= shards;

  if (honest) honest_.emplace(group_, scheme_, database, memory_bytes, gpu);
  if (stale > 0) {
    other_database_ = synthetic_database(database.shape().payload_bytes(), 1, kStaleSeed);
    stale_.emplace(group_, scheme_, *other_database_, memory_bytes, gpu);
  }
}

const Answerer& Deployment::answerer_of(u64 server) const {
  return options_.behaviour[server] == Behaviour::stale ? *stale_ : *honest_;
}

Bytes Deployment::hint() const {
  Bytes hint;
  in_groups([&] {
    if (servers_.contains(0) && honest_) hint = honest_->hint();
  });
  return hint;
}

double Deployment::seconds_to_read() const {
  world_.wait_for_all();
  double mine = 0;
  in_groups([&] { mine = answerer_of(servers_.begin).seconds_to_read(); });
  return std::ranges::max(world_.collect(mine));
}

Round Deployment::ask(const Profile& form, u64 batch, Queries queries) const {
  deliver(form, batch, queries);

  ServerReplies replies(placement_.servers);
  std::vector<Turn> turns;
  in_groups([&] {
    for (u64 server = servers_.begin; server < servers_.end; ++server) {
      turns.push_back(play(form, server, queries[server], replies[server]));
    }
  });

  bring_back(form, batch, replies);
  Round round;
  record_slowest(turns, round);
  if (!world_.leads()) return {};
  round.replies.resize(batch, std::vector<std::optional<Reply>>(placement_.servers));
  for (u64 server = 0; server < placement_.servers; ++server) {
    if (options_.behaviour[server] == Behaviour::silent) continue;
    for (u64 q = 0; q < batch; ++q) round.replies[q][server] = std::move(replies[server][q]);
  }
  return round;
}

void Deployment::deliver(const Profile& form, u64 batch, Queries& queries) const {
  const u64 query_bytes = form.key_bytes + form.query_bytes;
  std::vector<Outgoing> outgoing;
  std::vector<Incoming> incoming;
  world_.agree([&] {
    queries.resize(placement_.servers);
    for (u64 server = 0; server < placement_.servers; ++server) {
      const u64 leader = leader_of(server);
      if (!world_.leads() && world_.rank() == leader) {
        queries[server] = blank<Query>(batch, query_bytes);
      }
      for (Query& query : queries[server]) {
        if (query.bytes.size() != query_bytes) {
          fail(Status::bad_input, "a query for server {} has {} bytes, but {} takes {}", server,
               query.bytes.size(), form.name, query_bytes);
        }
        if (leader == 0) continue;
        if (world_.leads()) outgoing.push_back({leader, query.bytes});
        if (world_.rank() == leader) incoming.push_back({0, query.bytes});
      }
    }
  });
  world_.transfer(outgoing, incoming);
}

Deployment::Turn Deployment::play(const Profile& form, u64 server, std::span<Query> batch,
                                  std::vector<Reply>& replies) const {
  const Answerer& answerer = answerer_of(server);
  Turn turn;
  if (options_.baseline) turn.read_seconds = answerer.seconds_to_read();
  group_.wait_for_all();
  Answer answered = answerer.answer(batch, form);
  turn.phases = answered.seconds;
  replies = std::move(answered.replies);
  if (options_.behaviour[server] == Behaviour::random) {
    for (Reply& reply : replies) fill_random(reply.bytes);
  }
  return turn;
}

void Deployment::bring_back(const Profile& form, u64 batch, ServerReplies& replies) const {
  std::vector<Outgoing> outgoing;
  std::vector<Incoming> incoming;
  world_.agree([&] {
    for (u64 server = 0; server < placement_.servers; ++server) {
      const u64 leader = leader_of(server);
      if (leader == 0 || options_.behaviour[server] == Behaviour::silent) continue;
      if (world_.leads()) replies[server] = blank<Reply>(batch, form.reply_bytes);
      for (Reply& reply : replies[server]) {
        if (world_.leads()) incoming.push_back({leader, reply.bytes});
        if (world_.rank() == leader) outgoing.push_back({0, reply.bytes});
      }
    }
  });
  world_.transfer(outgoing, incoming);
}

void Deployment::record_slowest(std::span<const Turn> turns, Round& round) const {
  for (const Turn& turn : turns) {
    std::vector<Phases> phases;
    double slowest = 0;
    for (const Turn& theirs : world_.collect(turn)) {
      phases.push_back(theirs.phases);
      slowest = std::max(slowest, theirs.phases.total());
      round.read_seconds = std::max(round.read_seconds, theirs.read_seconds);
    }
    if (slowest >= round.answer_seconds) {
      round.answer_seconds = slowest;
      round.phases = std::move(phases);
    }
  }
}

}  // namespace octopir
