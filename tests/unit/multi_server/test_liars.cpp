// Goldberg's decoder, against silent, lying and stale servers.
#include <NTL/GF2EX.h>
#include <gmock/gmock.h>
#include <omp.h>

#include <random>

#include "exchange.hpp"
#include "kernels/scan/gf256.hpp"
#include "schemes/goldberg/goldberg.hpp"
#include "schemes/goldberg/liars.hpp"
#include "schemes/linear/linear.hpp"

namespace octopir {
namespace {

constexpr u64 kIndex = 23;

/// A letter for each server:
///   .  honest        -  silent        r  random bytes        s  from one other database
///   o  the same offset added to every byte        1  one wrong byte, at a place of its own
///   z  random errors, which sum to zero over all such servers
using Pattern = std::string;

std::vector<u64> servers_in(const Pattern& pattern, std::string_view kinds) {
  std::vector<u64> servers;
  for (u64 server = 0; server < pattern.size(); ++server) {
    if (kinds.find(pattern[server]) != std::string_view::npos) servers.push_back(server);
  }
  return servers;
}

/// "right", "stale" or "wrong" with the suspects; or the error.
struct Outcome {
  std::string verdict;
  std::vector<u64> suspects;
  bool operator==(const Outcome&) const = default;
};

std::ostream& operator<<(std::ostream& out, const Outcome& outcome) {
  return out << outcome.verdict << testing::PrintToString(outcome.suspects);
}

/// The replies to one query. Its polynomials are seeded, so that a failure can be run again.
class Trial {
 public:
  Trial(u64 servers, u64 privacy)
      : run_(goldberg_type(), {64, 512}, {{"servers", servers}, {"privacy", privacy}}),
        other_(kernels::seeded_bytes(run_.database.size(), 2)) {
    const u64 rows = run_.scheme.profile.query_bytes;
    Bytes coefficients = kernels::seeded_bytes((privacy + 1) * rows, 3);
    for (u64 row = 0; row < rows; ++row) coefficients[row] = row == kIndex ? 1 : 0;
    Request request;
    for (Bytes& share : goldberg::share(coefficients, rows, servers))
      request.queries.push_back({std::move(share)});
    honest_ = run_.answer(request, run_.database);
    stale_ = run_.answer(request, other_);
  }

  Outcome decode(const Pattern& pattern) const {
    ReplyList replies = honest_;
    for (u64 server = 0; server < pattern.size(); ++server) {
      Bytes& bytes = replies[server]->bytes;
      if (pattern[server] == 'r') bytes = kernels::seeded_bytes(bytes.size(), 100 + server);
      if (pattern[server] == 's') bytes = stale_[server]->bytes;
      if (pattern[server] == '1') bytes[bytes.size() - 1 - server] ^= 0x40;
      if (pattern[server] == 'o') std::ranges::for_each(bytes, [](u8& byte) { byte ^= 0x5C; });
      if (pattern[server] == '-') replies[server].reset();
    }
    const std::vector<u64> ring = servers_in(pattern, "z");
    for (u64 i = 0; i < 2 * ring.size(); ++i) {
      Bytes& bytes = replies[ring[(i + 1) / 2 % ring.size()]]->bytes;
      linear::xor_into(bytes, kernels::seeded_bytes(bytes.size(), 1000 + i / 2));
    }
    try {
      const Decoded decoded = run_.decode(kIndex, replies);
      const Bytes& block = decoded.blocks.at(0);
      const bool stale = std::equal(block.begin(), block.end(), &other_[kIndex * block.size()]);
      return {block == run_.block(kIndex) ? "right" : stale ? "stale" : "wrong", decoded.suspects};
    } catch (const Error& error) {
      EXPECT_EQ(error.status(), Status::bad_reply);
      const std::string_view message = error.what();
      for (const char* word : {"tie", "determine", "subsets"}) {
        if (message.find(word) != std::string_view::npos) return {word};
      }
      throw;
    }
  }

 private:
  Exchanges run_;
  Bytes other_;
  ReplyList honest_;
  ReplyList stale_;
};

Outcome right_despite(const Pattern& pattern) { return {"right", servers_in(pattern, "rso1z")}; }

/// The table of docs/schemes/multi-server.md, from the counts alone.
Outcome documented(const Pattern& pattern, u64 t) {
  const u64 honest = servers_in(pattern, ".").size();
  const u64 stale = servers_in(pattern, "s").size();
  const u64 k = pattern.size() - servers_in(pattern, "-").size();
  if (k == t + 1) return {honest == k ? "right" : stale == k ? "stale" : "wrong"};
  const auto believed = [&](u64 group, u64 rival) {
    return group >= t + 2 && (rival < t + 2 || k - group <= (k - t - 1) / 2);
  };
  if (believed(honest, stale)) return right_despite(pattern);
  if (believed(stale, honest)) return {"stale", servers_in(pattern, ".r")};
  return {honest >= t + 2 ? "tie" : "determine"};
}

Pattern shuffled(const std::vector<std::pair<u64, char>>& counts) {
  Pattern pattern;
  for (const auto& [count, kind] : counts) pattern.append(count, kind);
  std::ranges::shuffle(pattern, std::mt19937_64(pattern.size()));
  return pattern;
}

Outcome outcome_of(const Pattern& pattern, u64 privacy) {
  return Trial(pattern.size(), privacy).decode(pattern);
}

void try_every_pattern(u64 servers, u64 privacy, std::string_view kinds) {
  const Trial trial(servers, privacy);
  u64 patterns = 1;
  for (u64 i = 0; i < servers; ++i) patterns *= kinds.size();
  for (u64 code = 0; code < patterns; ++code) {
    Pattern pattern;
    for (u64 rest = code; pattern.size() < servers; rest /= kinds.size())
      pattern += kinds[rest % kinds.size()];
    if (servers - servers_in(pattern, "-").size() <= privacy) continue;
    ASSERT_EQ(trial.decode(pattern), documented(pattern, privacy))
        << pattern << ", t = " << privacy;
  }
}

// Thousands of tiny decodings are quickest on one thread.
class Liars : public testing::Test {
 protected:
  void SetUp() override { omp_set_num_threads(1); }
  void TearDown() override { omp_set_num_threads(threads_); }

 private:
  int threads_ = omp_get_max_threads();
};

TEST_F(Liars, EveryPatternOfUpToSixServers) {
  for (u64 servers = 2; servers <= 6; ++servers) {
    for (u64 privacy = 1; privacy < servers; ++privacy) try_every_pattern(servers, privacy, ".-rs");
  }
}

// Only from eight servers on can a group that has a rival be within the unique bound.
TEST_F(Liars, EveryPatternOfRivalGroups) {
  try_every_pattern(8, 1, ".rs");
  try_every_pattern(11, 2, ".s");
}

TEST_F(Liars, IndependentLiarsUpToTheLimit) {
  for (const auto& [k, t] :
       {std::pair<u64, u64>{10, 3}, {20, 10}, {60, 20}, {255, 1}, {255, 100}}) {
    for (const char kind : {'r', '1'}) {
      const Pattern most = shuffled({{t + 2, '.'}, {k - t - 2, kind}});
      EXPECT_EQ(outcome_of(most, t), right_despite(most)) << most;
      EXPECT_EQ(outcome_of(shuffled({{t + 1, '.'}, {k - t - 1, kind}}), t), Outcome{"determine"});
    }
  }
}

TEST_F(Liars, CoordinatedLiarsWithinTheUniqueBoundNeedNoSearch) {
  for (const auto& [k, t] : {std::pair<u64, u64>{40, 9}, {41, 9}, {255, 20}}) {
    const u64 liars = (k - t - 1) / 2;
    for (const char kind : {'s', 'o'}) {
      const Pattern pattern = shuffled({{k - liars, '.'}, {liars - 2, kind}, {1, '1'}, {1, 'r'}});
      EXPECT_EQ(outcome_of(pattern, t), right_despite(pattern)) << pattern;
    }
  }
}

TEST_F(Liars, CoordinatedLiarsPastTheUniqueBoundAreFoundBySearch) {
  // The bound is 4, and there are 75,582 subsets.
  const Pattern pattern = shuffled({{13, '.'}, {6, 'z'}});
  EXPECT_EQ(outcome_of(pattern, 10), right_despite(pattern));
}

// One subset in 256 fits errors that are all the same, and is as good an explanation as any.
TEST_F(Liars, AChanceGroupIsARivalToo) {
  EXPECT_EQ(outcome_of(shuffled({{13, '.'}, {6, 'o'}}), 10), Outcome{"tie"});
}

TEST_F(Liars, TooManySubsetsAreRefused) {
  EXPECT_EQ(outcome_of(shuffled({{22, '.'}, {18, 's'}}), 9), Outcome{"subsets"});
}

TEST_F(Liars, ServersInNoGroupDoNotCountTowardsTheSubsets) {
  EXPECT_EQ(outcome_of(shuffled({{6, '.'}, {5, 's'}, {90, 'r'}}), 3), Outcome{"tie"});
}

/// Runs of zeros make the degree jump. Above half the terms, several polynomials are minimal.
TEST(BerlekampMassey, AgreesWithNtl) {
  const auto polynomial_of = [](u64 bits) { return NTL::GF2XFromBytes(bytes_of(bits).data(), 8); };
  const NTL::GF2EPush field(polynomial_of(0x11B));
  const auto element_of = [&](u8 byte) { return NTL::conv<NTL::GF2E>(polynomial_of(byte)); };
  std::mt19937_64 random(1);
  u64 unique = 0;
  for (long trial = 0; trial < 2000; ++trial) {
    const long half = 1 + trial % 12;
    Bytes sequence(2 * half);
    NTL::vec_GF2E elements;
    for (u8& term : sequence) {
      term = random() % (1 + trial % 5) == 0 ? static_cast<u8>(random()) : 0;
      elements.append(element_of(term));
    }
    NTL::GF2EX ours;
    for (const u8 term : goldberg::minimal_polynomial(sequence))
      ours = (ours << 1) + element_of(term);
    const NTL::GF2EX theirs = NTL::MinPolySeq(elements, half);
    ASSERT_EQ(NTL::deg(ours), NTL::deg(theirs)) << "trial " << trial;
    if (NTL::deg(theirs) > half) continue;
    ASSERT_EQ(ours, theirs) << "trial " << trial;
    ++unique;
  }
  EXPECT_GT(unique, 1000);
}

TEST(Shamir, TheTablesAgreeWithTheField) {
  for (unsigned a = 0; a < 256; ++a) {
    for (unsigned b = 1; b < 256; ++b) {
      ASSERT_EQ(goldberg::product(b, a), kernels::gf256_product(a, b));
      ASSERT_EQ(goldberg::quotient(kernels::gf256_product(a, b), b), a);
    }
  }
}

}  // namespace
}  // namespace octopir
