// The GPU servers of dj, ntru and aguilar-gaborit, at sizes that the common trials do not reach.
#include "schemes/device_server.hpp"
#include "schemes/registry.hpp"
#include "tests/emulation/fixture.hpp"

namespace octopir::test {
namespace {

class ArithmeticOnGpus : public Emulated {
 protected:
  void SetUp() override {
    Emulated::SetUp();
    if (world().ranks.size() != 2) GTEST_SKIP() << "runs on two ranks";
  }

  static Scheme scheme_of(Blocks blocks, const std::string& options) {
    return make_scheme(blocks, settings_from("scheme = {insecure = true, " + options + "}"));
  }

  static void expect_same_replies(Blocks blocks, const std::string& options, u64 batch = 1,
                                  const Resources& resources = on_gpus()) {
    SCOPED_TRACE(options);
    const MemoryDatabase database(seeded_bytes(1, blocks.total_bytes()), blocks.bytes);
    const Scheme scheme = scheme_of(blocks, options);
    const Answerer answerer(world().ranks, scheme, database, resources);
    expect_replies_of_the_processor(answerer, scheme, database, batch);
  }
};

TEST_F(ArithmeticOnGpus, DamgardJurikWithSeveralLanesToAProduct) {
  expect_same_replies({11, 70}, "name = 'dj-tree', modulus_bits = 320, arity = 4");
  expect_same_replies({16, 130}, "name = 'dj-hybrid', modulus_bits = 1024, subtree = 4");
  if (!full_run()) return;
  expect_same_replies({3, 127}, "name = 'dj-tree', modulus_bits = 1024");
  expect_same_replies({4, 40}, "name = 'dj-hybrid', subtree = 1");
}

// An emulated GPU's slab holds 32 spectra at depth 3, and 3 at depth 5.
TEST_F(ArithmeticOnGpus, NtruInSeveralSlabs) {
  expect_same_replies({3, 17 * 512 + 1}, "name = 'ntru'", 2);
  if (!full_run()) return;
  expect_same_replies({70, 512}, "name = 'ntru'");
  expect_same_replies({3, 67}, "name = 'ntru', mode = 'bundled'");
}

TEST_F(ArithmeticOnGpus, NtruBundlesInTilesThatCutGroups) {
  expect_same_replies({11, 3}, "name = 'ntru', mode = 'bundled'", 1, on_gpus(kGiB, 90));
}

TEST_F(ArithmeticOnGpus, NtruAtEachDepth) {
  if (!full_run()) GTEST_SKIP() << "set OCTOPIR_FULL=1";
  expect_same_replies({3, 3}, "name = 'ntru', mode = 'bundled', depth = 4");
  expect_same_replies({3, 1024}, "name = 'ntru', depth = 4");
  expect_same_replies({3, 2048}, "name = 'ntru', depth = 5");
  expect_same_replies({2, 2}, "name = 'ntru', mode = 'bundled', depth = 5");
}

TEST_F(ArithmeticOnGpus, AguilarGaboritWithGroupsToShareOut) {
  const Blocks blocks{1100, 97};
  const std::string options = "name = 'aguilar-gaborit', recursion = 4";
  EXPECT_EQ(scheme_of(blocks, options).profile.stages.front().exchange, Exchange::concatenate);
  expect_same_replies(blocks, options);
}

TEST_F(ArithmeticOnGpus, AMalformedQueryIsRefused) {
  for (const char* name : {"dj-tree", "dj-hybrid", "ntru", "aguilar-gaborit"}) {
    const Scheme scheme = scheme_of({9, 1}, fmt::format("name = '{}'", name));
    const Query ones{Bytes(scheme.profile.key_bytes + scheme.profile.query_bytes, 0xFF)};
    EXPECT_THAT(
        [&] {
          make_device_server(scheme.profile)->begin(Device::open(0), {&ones, 1}, {0, 1});
        },
        testing::Throws<Error>(testing::Property(&Error::status, Status::bad_input)))
        << name;
  }
}

}  // namespace
}  // namespace octopir::test
