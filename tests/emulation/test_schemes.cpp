// Every registered scheme that has a device server gives the processor's bytes. It runs with the
// parameters of tests/emulation/<name>.toml, or else those of its conformance tests.
#include "schemes/device_server.hpp"
#include "schemes/registry.hpp"
#include "study/keys.hpp"
#include "tests/emulation/fixture.hpp"

namespace octopir::test {
namespace {

enum class Home { gpu, host, disk };

/// A record has `plaintexts` whole plaintexts, and then `extra_bytes`.
struct Trial {
  u64 records;
  u64 plaintexts;
  u64 extra_bytes;
  u64 batch;
  Home home;
  bool ones = false;
};

constexpr std::array kTrials{Trial{1, 0, 1, 1, Home::gpu}, Trial{9, 1, 1, 3, Home::gpu, true},
                             Trial{131, 0, 3, 2, Home::host}, Trial{67, 2, 0, 1, Home::disk},
                             Trial{513, 0, 1, 1, Home::gpu}};

Deck deck_of(const std::string& scheme) {
  for (const char* folder : {"tests/emulation", "tests/conformance"}) {
    const fs::path path = source_directory() / folder / (scheme + ".toml");
    if (fs::exists(path)) return {read_deck_text(path), path};
  }
  return {fmt::format("scheme = {{name = '{}', insecure = true}}", scheme), "defaults"};
}

/// The cases of its deck that have GPU code.
std::vector<Settings> variants_of(const std::string& scheme) {
  const Deck deck = deck_of(scheme);
  std::vector<Settings> variants;
  for (u64 k = 0; k < deck.cases(); ++k) {
    const Settings settings = checked_settings(deck, k);
    if (make_device_server(make_scheme({9, 1}, settings).profile)) variants.push_back(settings);
  }
  return variants;
}

class OnGpus : public Emulated, public testing::WithParamInterface<std::string> {
 protected:
  static void run(const Settings& settings, const Trial& trial, u64 turn);
};

void OnGpus::run(const Settings& settings, const Trial& trial, u64 turn) {
  const u64 plaintext = make_scheme({trial.records, 1}, settings).profile.plaintext_bytes;
  const u64 record_bytes = trial.plaintexts * plaintext + trial.extra_bytes;
  const u64 size = trial.records * record_bytes;
  const MemoryDatabase database(trial.ones ? Bytes(size, 0xFF) : seeded_bytes(turn, size),
                                record_bytes);
  const Scheme scheme = make_scheme({trial.records, record_bytes}, settings);
  SCOPED_TRACE(fmt::format("{} records of {} B, turn {}", trial.records, record_bytes, turn));

  // One turn in three, the ranks share two GPUs or one, and go through MPI.
  const u64 ranks = world().ranks.size();
  emulation::machine = {.devices = turn % 3 != 2 ? 8
                                   : ranks > 2   ? 2
                                                 : 1,
                        .reversed = turn % 2 == 1};
  const u64 little = scheme.profile.stages.front().input_bytes() / ranks / 2;
  const Answerer answerer(world().ranks, scheme, database,
                          trial.home == Home::gpu    ? on_gpus()
                          : trial.home == Home::host ? on_gpus(kGiB, little)
                                                     : on_gpus(little, little));
  EXPECT_EQ(answerer.hardware(1).device, "cuda");

  emulation::machine.launches = 0;
  const Bytes hint = answerer.compute_hint();
  world().ranks.on_leader([&] { EXPECT_TRUE(hint == hint_locally(scheme, database.payload())); });
  emulation::machine.nccl_calls = 0;
  expect_replies_of_the_processor(answerer, scheme, database, trial.batch, hint);
  EXPECT_EQ(answerer.hardware(1).nccl, emulation::machine.nccl_calls > 0);
  EXPECT_TRUE(emulation::machine.launches > 0 || !world().ranks.leads());
}

TEST_P(OnGpus, RepliesAreThoseOfTheProcessor) {
  const std::vector<Settings> variants = variants_of(GetParam());
  if (variants.empty()) GTEST_SKIP() << "it has no GPU code";
  for (u64 shift = 0; shift < (full_run() ? variants.size() : 1); ++shift) {
    for (u64 t = 0; t < kTrials.size(); ++t) {
      const u64 turn = t + shift + world().ranks.size();
      run(variants[turn % variants.size()], kTrials[t], turn);
    }
  }
}

auto every_scheme() {
  std::vector<std::string> names;
  for (const SchemeType& type : scheme_types()) names.push_back(type.name);
  return testing::ValuesIn(names);
}

INSTANTIATE_TEST_SUITE_P(, OnGpus, every_scheme(), identifier);

}  // namespace
}  // namespace octopir::test
