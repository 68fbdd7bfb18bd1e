// The routes of more ranks than a test can start. Nothing here communicates.
#include <map>

#include "engine/memory.hpp"
#include "engine/routing/itinerary.hpp"
#include "schemes/registry.hpp"
#include "tests/mpi/harness.hpp"

namespace octopir::test {
namespace {

using routing::Leg;
using routing::Route;

class Routes : public testing::Test {
 protected:
  void SetUp() override {
    if (world().ranks.size() > 1) GTEST_SKIP() << "runs on one rank";
  }

  static Profile profile_for(const std::string& name, u64 bytes) {
    const Settings settings = settings_from(fmt::format("scheme.name = '{}'", name));
    return make_scheme({bytes / 256, 256}, settings).profile;
  }

  /// Those of a pass, in order.
  static std::vector<Route> routes_of(const Profile& profile, const Split& split, u64 rank) {
    std::vector<Route> routes =
        routing::query_routes(profile, split, profile.selectors.bits > 0, rank);
    for (u64 s = 0; s < profile.stages.size(); ++s) {
      routes.push_back(routing::likely_route(answer_stages(profile), s, split, rank));
    }
    return routes;
  }

  /// Sent and received by the median rank, for one query.
  static u64 median_traffic(const Profile& profile, u64 ranks) {
    std::vector<u64> moved(ranks);
    for (u64 rank = 0; rank < ranks; ++rank) {
      for (const Route& route : routes_of(profile, best_split(profile, ranks), rank)) {
        for (const routing::Step& step : route.steps()) {
          for (const Leg& leg : step.leaving) {
            moved[rank] += leg.bytes.size();
            moved[leg.peer] += leg.bytes.size();
          }
        }
      }
    }
    std::ranges::sort(moved);
    return (moved[ranks / 2 - 1] + moved[ranks / 2]) / 2;
  }
};

TEST_F(Routes, EveryMessageIsAwaitedInOrderAndEveryByteHeldHasArrivedOnce) {
  for (const std::string name : {"dpf", "chor", "simplepir", "inspire", "dj-hybrid"}) {
    const Profile profile = profile_for(name, 64 * kGiB);
    for (const u64 ranks : {9, 67, 96}) {
      SCOPED_TRACE(fmt::format("{} on {} ranks", name, ranks));
      std::map<std::pair<u64, u64>, std::vector<Range>> sent;
      std::map<std::pair<u64, u64>, std::vector<Range>> awaited;
      for (u64 rank = 0; rank < ranks; ++rank) {
        for (const Route& route : routes_of(profile, best_split(profile, ranks), rank)) {
          std::vector<u64> filled(route.hops());
          for (const routing::Step& step : route.steps()) {
            for (const Leg& leg : step.leaving) sent[{rank, leg.peer}].push_back(leg.bytes);
            for (const Leg& leg : step.arriving) {
              if (leg.peer != rank) awaited[{leg.peer, rank}].push_back(leg.bytes);
              if (!leg.joins) filled[step.hop] += leg.bytes.size();
            }
          }
          for (u64 hop = 0; hop < route.hops(); ++hop) {
            EXPECT_EQ(filled[hop], route.held(hop + 1).size()) << "rank " << rank;
          }
        }
      }
      EXPECT_TRUE(sent == awaited);
    }
  }
}

TEST_F(Routes, FourTimesTheRanksMoveLessEach) {
  for (u64 bytes = 4 * kMiB; bytes <= 1024 * kGiB; bytes *= 2) {
    const Profile profile = profile_for("inspire", bytes);
    EXPECT_LE(real(median_traffic(profile, 16)), 0.7 * real(median_traffic(profile, 4))) << bytes;
  }
}

TEST_F(Routes, ARanksSetUpShrinksAsRanksAreAdded) {
  const Profile profile = profile_for("inspire", 1024 * kGiB);
  for (const u64 ranks : {4, 16, 64, 256}) {
    EXPECT_LE(real(rank_memory(profile, 4 * ranks, 1).setup_bytes),
              0.7 * real(rank_memory(profile, ranks, 1).setup_bytes))
        << ranks;
  }
}

TEST_F(Routes, AShardThatStreamsKeepsWholeRows) {
  const Profile profile = profile_for("simplepir", 16 * kGiB);
  EXPECT_GT(best_split(profile, 16, kGiB).column_bands, 1U);
  EXPECT_EQ(best_split(profile, 16, kGiB - 1).column_bands, 1U);
}

}  // namespace
}  // namespace octopir::test
