// What every registered scheme must do. It runs with the small parameters of
// tests/conformance/<name>.toml, or with its defaults if it has no such deck.
#include <omp.h>

#include "client/retrieval.hpp"
#include "kernels/runtime/isa.hpp"
#include "schemes/registry.hpp"
#include "study/keys.hpp"
#include "tests/mpi/harness.hpp"
#include "tests/support/local.hpp"

namespace octopir::test {
namespace {

enum class Contents { random, zeros, ones, zero_ends };

/// A record has `plaintexts` whole plaintexts, and then `extra_bytes`.
struct Trial {
  u64 records;
  u64 plaintexts;
  int extra_bytes;
  Contents contents;
};

constexpr std::array kTrials{
    Trial{1, 0, 1, Contents::ones},        Trial{1, 3, 2, Contents::random},
    Trial{2, 1, -1, Contents::zero_ends},  Trial{2, 1, 0, Contents::zeros},
    Trial{7, 1, 0, Contents::ones},        Trial{7, 3, 0, Contents::zero_ends},
    Trial{8, 1, 1, Contents::random},      Trial{9, 1, 1, Contents::ones},
    Trial{9, 1, -1, Contents::random},     Trial{131, 0, 1, Contents::random},
    Trial{131, 1, 0, Contents::zero_ends}, Trial{513, 0, 1, Contents::zeros},
    Trial{513, 1, 0, Contents::random}};

Bytes payload_of(const Trial& trial, u64 record_bytes) {
  Bytes payload = seeded_bytes(trial.records, trial.records * record_bytes);
  for (u64 i = 0; i < payload.size(); ++i) {
    const u64 third = i % record_bytes * 3 / record_bytes;
    if (trial.contents == Contents::ones) payload[i] = 0xFF;
    if (trial.contents == Contents::zeros) payload[i] = 0;
    if (trial.contents == Contents::zero_ends && third != 1) payload[i] = 0;
  }
  return payload;
}

/// Sets the threads and the instruction set for as long as it lives.
class Machine {
 public:
  Machine(u64 threads, kernels::Isa isa) {
    omp_set_num_threads(static_cast<int>(threads));
    kernels::set_isa_cap(std::min(isa, isa_));
  }
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;
  ~Machine() {
    omp_set_num_threads(threads_);
    kernels::set_isa_cap(isa_);
  }

 private:
  int threads_ = omp_get_max_threads();
  kernels::Isa isa_ = kernels::isa_cap();
};

class Conformance : public testing::TestWithParam<std::string> {
 protected:
  static Deck deck() {
    const fs::path path = source_directory() / "tests/conformance" / (GetParam() + ".toml");
    if (fs::exists(path)) return {read_deck_text(path), path};
    return {fmt::format("scheme = {{name = '{}', insecure = true}}", GetParam()), "defaults"};
  }

  /// One trial through the cluster. `turn` picks the variant, threads and instruction set.
  static void run(const Trial& trial, u64 turn);
};

/// The cluster's replies are those of one thread in one process, one query at a time.
void expect_same_as_serial(const Scheme& scheme, const MemoryDatabase& database,
                           const std::vector<std::vector<Query>>& queries, const Round& round) {
  const Machine plain(1, kernels::Isa::avx512);
  for (u64 server = 0; server < queries.size(); ++server) {
    for (u64 q = 0; q < queries[server].size(); ++q) {
      const auto serial = answer_locally(scheme, {&queries[server][q], 1}, database.payload());
      EXPECT_EQ(serial.front().bytes.size(), scheme.profile.reply_bytes);
      EXPECT_TRUE(round.replies[q][server].value().bytes == serial.front().bytes)
          << "reply " << q << " of server " << server << " differs from the serial one";
    }
  }
}

void Conformance::run(const Trial& trial, u64 turn) {
  const u64 variant = turn % deck().cases();
  const Settings settings = checked_settings(deck(), variant);
  const u64 plaintext = make_scheme({trial.records, 1}, settings).profile.plaintext_bytes;
  const u64 record_bytes = std::max<u64>(1, trial.plaintexts * plaintext + trial.extra_bytes);
  const MemoryDatabase database(payload_of(trial, record_bytes), record_bytes);
  const Scheme scheme = make_scheme({trial.records, record_bytes}, settings);

  // Each rank has its own threads and instruction set, as the nodes of a mixed cluster would.
  const u64 mine = turn + world().ranks.rank();
  const u64 threads = 1 + mine % 3;
  const kernels::Isa isa = kernels::kIsas[(mine + turn / 4) % kernels::kIsas.size()];
  const bool stream = turn % 5 < 2;
  SCOPED_TRACE(fmt::format("{} records of {} B; {}; {} threads, {}, streaming {}", trial.records,
                           record_bytes, deck().label_of(variant), threads, name_of(isa), stream));

  const std::vector<Target> targets{{.index = 0}, {.index = trial.records - 1}};
  Retrieval retrieval(scheme, database, targets);
  std::vector<std::vector<Query>> queries;
  Round round;
  Bytes hint;
  {
    const Machine machine(threads, isa);
    const Stage& first = scheme.profile.stages.front();
    const u64 memory_bytes = stream ? first.input_bytes() / 7 : first.input_bytes();
    const Deployment deployment(world().ranks, scheme, database, {.resources = {memory_bytes}});
    hint = deployment.hint();
    world().ranks.on_leader([&] { queries = retrieval.make_queries({hint}); });
    round = deployment.ask(retrieval.queries(), queries);
  }
  world().ranks.on_leader([&] {
    EXPECT_TRUE(hint == hint_locally(scheme, database.payload()));
    expect_same_as_serial(scheme, database, queries, round);
    const LookupResults results = retrieval.decode(round.replies);
    EXPECT_THAT(results.suspects, testing::IsEmpty());
    const std::vector<Fetched>& fetched = results.fetched;
    for (u64 i = 0; i < targets.size(); ++i) {
      EXPECT_EQ(fetched[i].problem, "");
      EXPECT_TRUE(fetched[i].record == database.block(*targets[i].index)) << targets[i].name();
    }
  });
}

TEST_P(Conformance, FetchesFirstAndLastWithTheSameRepliesHoweverTheWorkIsSplit) {
  const u64 rounds = full_run() ? deck().cases() : 1;
  for (u64 shift = 0; shift < rounds; ++shift) {
    for (u64 t = 0; t < kTrials.size(); ++t) run(kTrials[t], t + shift + world().ranks.size());
  }
}

/// Tests of the two halves alone, on each variant, which need no second rank.
class Halves : public Conformance {
 protected:
  void SetUp() override {
    if (world().ranks.size() > 1) GTEST_SKIP() << "runs on one rank";
  }

  static std::vector<Scheme> variants(Blocks blocks) {
    std::vector<Scheme> schemes;
    for (u64 k = 0; k < deck().cases(); ++k) {
      schemes.push_back(make_scheme(blocks, checked_settings(deck(), k)));
    }
    return schemes;
  }

  static Request ask(const Scheme& scheme, u64 block) {
    return scheme.client->query({&block, 1}, {Bytes(scheme.profile.hint_bytes)});
  }
};

TEST_P(Halves, QueriesAreFreshAndOfOneSize) {
  const Blocks blocks{.count = 513, .bytes = 512};
  for (const Scheme& scheme : variants(blocks)) {
    const Profile& profile = scheme.profile;
    const std::array requests{ask(scheme, 0), ask(scheme, 0), ask(scheme, blocks.count - 1)};
    for (const Request& request : requests) {
      ASSERT_EQ(request.queries.size(), profile.servers);
      for (const Query& query : request.queries) {
        EXPECT_EQ(query.bytes.size(), profile.key_bytes + profile.query_bytes);
      }
    }
    // An empty query hides the index with no randomness.
    for (u64 server = 0; profile.query_bytes > 0 && server < profile.servers; ++server) {
      const auto past_key = [&](const Request& request) {
        return copy_of(ByteView(request.queries[server].bytes).subspan(profile.key_bytes));
      };
      EXPECT_FALSE(past_key(requests[0]) == past_key(requests[1])) << "server " << server;
    }
  }
}

TEST_P(Halves, TheRepliesThatAProfileNeedsAreEnough) {
  const Blocks blocks{.count = 9, .bytes = 40};
  const MemoryDatabase database(seeded_bytes(4, blocks.total_bytes()), blocks.bytes);
  const u64 wanted = 4;
  for (const Scheme& scheme : variants(blocks)) {
    const Bytes hint = hint_locally(scheme, database.payload());
    const Request request = scheme.client->query({&wanted, 1}, {hint});
    std::vector<std::optional<Reply>> replies(scheme.profile.servers);
    for (u64 server = 0; server < scheme.profile.replies_needed; ++server) {
      replies[server] =
          answer_locally(scheme, {&request.queries[server], 1}, database.payload())[0];
    }
    EXPECT_THAT(scheme.client->decode({&wanted, 1}, request.secret, replies).blocks,
                testing::ElementsAre(database.block(wanted)));
  }
}

/// A remote client rebuilds the scheme from these.
TEST_P(Halves, EveryOptionIsAmongTheParameters) {
  Settings settings = checked_settings(deck(), 0);
  // At its default this one is left out, so that released messages keep their bytes.
  if (GetParam() == "ntru") settings.set("scheme.moduli", {{std::string("dai")}, "test"});
  const Figures parameters = make_scheme({9, 40}, settings).profile.parameters;
  for (const Option& option : scheme_type(settings).options) {
    EXPECT_THAT(parameters, testing::Contains(testing::Key(option.name)));
  }
}

/// One rank never combines, so nothing else that runs here would miss HasCustomExchange.
void expect_interfaces_for(std::span<const Stage> stages, const Evaluation& evaluation) {
  if (stages.size() > 1) {
    EXPECT_NE(dynamic_cast<const HasLaterStages*>(&evaluation), nullptr);
  }
  if (std::ranges::count(stages, Exchange::custom, &Stage::exchange) > 0) {
    EXPECT_NE(dynamic_cast<const HasCustomExchange*>(&evaluation), nullptr);
  }
}

TEST_P(Halves, TheServerHasTheInterfacesThatItsProfileCallsFor) {
  for (const Scheme& scheme : variants({.count = 9, .bytes = 40})) {
    const Profile& profile = scheme.profile;
    const auto server = make_server(profile);
    const Request request = ask(scheme, 0);
    expect_interfaces_for(profile.stages, *server->begin({request.queries.data(), 1}, {}));
    const auto* setup = dynamic_cast<const HasSetup*>(server.get());
    ASSERT_EQ(setup != nullptr, !profile.setup_stages.empty());
    if (setup != nullptr) expect_interfaces_for(profile.setup_stages, *setup->begin_setup({}));
  }
}

TEST_P(Halves, TheClientSurvivesAnyReply) {
  const Blocks blocks{.count = 9, .bytes = 40};
  const u64 wanted = 4;
  for (const Scheme& scheme : variants(blocks)) {
    const Request request = ask(scheme, wanted);
    const u64 size = scheme.profile.reply_bytes;
    for (const Bytes& junk : {Bytes(size, 0), Bytes(size, 0xFF), seeded_bytes(1, size)}) {
      const std::vector<std::optional<Reply>> replies(scheme.profile.servers, Reply{junk});
      try {
        const Decoded decoded = scheme.client->decode({&wanted, 1}, request.secret, replies);
        EXPECT_THAT(decoded.blocks, testing::ElementsAre(testing::SizeIs(blocks.bytes)));
      } catch (const Error& error) {
        EXPECT_EQ(error.status(), Status::bad_reply) << error.what();
      }
    }
  }
}

TEST_P(Halves, TheServerSurvivesAnyQuery) {
  const Blocks blocks{.count = 9, .bytes = 40};
  const Bytes payload = seeded_bytes(2, blocks.total_bytes());
  for (const Scheme& scheme : variants(blocks)) {
    const u64 size = scheme.profile.key_bytes + scheme.profile.query_bytes;
    for (const Bytes& junk : {Bytes(size, 0), Bytes(size, 0xFF), seeded_bytes(3, size)}) {
      try {
        const auto replies = answer_locally(scheme, std::array{Query{junk}}, payload);
        EXPECT_EQ(replies.at(0).bytes.size(), scheme.profile.reply_bytes);
      } catch (const Error& error) {
        EXPECT_EQ(error.status(), Status::bad_input) << error.what();
      }
    }
  }
}

TEST_P(Halves, AProfileCoversAnyShapeOrRefusesIt) {
  for (const Blocks blocks : {Blocks{1, 1}, Blocks{1, kMaxRecordBytes}, Blocks{kMaxRecords, 1},
                              Blocks{u64{1} << 33, 32}, Blocks{u64{1} << 26, kMaxRecordBytes}}) {
    for (u64 k = 0; k < deck().cases(); ++k) {
      try {
        const Profile profile = make_scheme(blocks, checked_settings(deck(), k)).profile;
        EXPECT_GE(profile.stages.at(0).input_bytes(), blocks.total_bytes());
        EXPECT_GE(profile.reply_bytes, blocks.bytes);
      } catch (const Error& error) {
        EXPECT_EQ(error.status(), Status::bad_input) << error.what();
      }
    }
  }
}

auto every_scheme() {
  std::vector<std::string> names;
  for (const SchemeType& type : scheme_types()) names.push_back(type.name);
  return testing::ValuesIn(names);
}

std::string identifier(const testing::TestParamInfo<std::string>& scheme) {
  std::string name = scheme.param;
  std::ranges::replace(name, '-', '_');
  return name;
}

INSTANTIATE_TEST_SUITE_P(, Conformance, every_scheme(), identifier);
INSTANTIATE_TEST_SUITE_P(, Halves, every_scheme(), identifier);

}  // namespace
}  // namespace octopir::test
