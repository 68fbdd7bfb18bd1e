// All the ranks of a job as one operator's server: what publish, answer and serve share.
#pragma once

#include "engine/answerer.hpp"
#include "mpi/world.hpp"
#include "protocol/terms.hpp"
#include "store/database_file.hpp"

namespace octopir {

/// The plain queries of the orders that are likely to be answered next, in one pass.
struct Forecast {
  std::vector<Digest> seals;  ///< of the orders
  std::vector<Query> queries;
};

/// All but the accessors and `objection_to` is collective, and fails with a SharedError.
class Host {
 public:
  /// Opens the database and makes the scheme. The shards are loaded when they are first needed.
  Host(const World& world, const fs::path& database, const Settings& settings,
       const std::function<Scheme(const Directory&)>& choose_scheme);

  /// With the scheme that the settings name.
  Host(const World& world, const fs::path& database, const Settings& settings);

  const Ranks& ranks() const { return ranks_; }
  const DatabaseFile& database() const { return *database_; }
  const Profile& profile() const { return scheme_.profile; }
  const Resources& resources() const { return resources_; }
  const Wire& wire() const { return *wire_; }

  /// Refuses first, with Status::environment, what a node has no memory for.
  const Answerer& load() { return load(/*makes_hint=*/false); }

  /// On the leader. A scheme with a hint takes it from the cache, or computes it.
  Publication publish();

  /// The leader's orders, all of one form, in as few passes over the database as `query.batch`
  /// allows. It gets a reply message for each. The queries of each pass travel to the ranks during
  /// the pass before it. So do those of the `forecast`, which are sent again if it proves wrong.
  std::vector<Bytes> answer(std::span<const Wire::Order* const> orders, Forecast forecast = {});

  /// Why the scheme refuses these queries, if it does. It reads nothing of the database.
  std::optional<std::string> objection_to(const Wire::Order& order) const;

 private:
  const Answerer& load(bool makes_hint);
  void require_room(bool makes_hint, bool on_gpu) const;
  const Profile& form(u64 coded_size) const;

  Ranks ranks_;
  u64 free_bytes_;  ///< this rank's share of its node's
  std::optional<DatabaseFile> database_;
  Scheme scheme_;
  std::map<u64, Profile> coded_;  ///< its batch codes, by size
  std::optional<Wire> wire_;
  u64 pass_weight_ = 0;
  Resources resources_;
  std::optional<Answerer> answerer_;
  std::vector<Digest> sent_ahead_;  ///< the seals of the last forecast, on the leader
};

}  // namespace octopir
