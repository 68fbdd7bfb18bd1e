// The promise on a file's size, for inputs that only exist as lengths.
#include "pack/placement.hpp"

#include <random>

#include "scratch.hpp"

namespace octopir {
namespace {

/// `count` items whose lengths repeat a pattern.
class Pattern final : public Source {
 public:
  Pattern(const std::vector<u64>& pattern, u64 count) : lengths_(count) {
    for (u64 i = 0; i < count; ++i) lengths_[i] = pattern[i % pattern.size()];
  }

  std::span<const u32> lengths(u64 first) override { return std::span(lengths_).subspan(first); }
  ByteView read(const Item& /*item*/, u64 /*offset*/) override { return {}; }
  std::span<const Name> names() const override { return {}; }
  std::string describe(u64 /*item*/) const override { return {}; }

 private:
  std::vector<u32> lengths_;
};

/// The room in a block, once the plan is seen to keep the promise.
u64 capacity_for(const std::vector<u64>& lengths, u64 count) {
  Pattern source(lengths, count);
  const Plan plan = plan_blocks(source);
  u64 input_bytes = 0;
  for (u64 i = 0; i < count; ++i) input_bytes += lengths[i % lengths.size()];
  const u64 payload_bytes = plan.header.shape.payload_bytes();
  const u64 file_bytes = payload_bytes + payload_bytes / 32768 + 12 * count + count / 170;
  EXPECT_LE(file_bytes + 64 * kKiB, 2 * input_bytes + 16 * count + 4 * kMiB)
      << testing::PrintToString(lengths) << " over " << count;
  return plan.capacity();
}

std::vector<u64> one_then_many(u64 first, u64 others, u64 count) {
  std::vector<u64> lengths(count, others);
  lengths[0] = first;
  return lengths;
}

TEST(Placement, TinyItemsRoundAGiantShareOneBlock) {
  Pattern source({1, kGiB, 1}, 3);
  EXPECT_EQ(plan_blocks(source).header.shape.blocks, 2);
  EXPECT_EQ(capacity_for({1, kGiB}, 100'001), kGiB);
}

TEST(Placement, BlocksGrowOnlyWhenThePromiseNeedsIt) {
  EXPECT_EQ(capacity_for(one_then_many(99, 50, 1000), 1000), 99);
  EXPECT_EQ(capacity_for(one_then_many(99, 50, 3'000'000), 3'000'000), 100);
  EXPECT_EQ(capacity_for({1}, 1000), 1);
  EXPECT_EQ(capacity_for({1}, 3'000'000), 2);
  EXPECT_EQ(capacity_for({0}, 3'000'000), 0);
}

TEST(Placement, TheChecksumsOfAHugePayloadAreCounted) {
  EXPECT_EQ(capacity_for(one_then_many(kGiB, kGiB / 2 + 1, 100'000), 100'000), kGiB + 2);
}

TEST(Placement, SkewedSizesKeepThePromise) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    const u64 longest = 1 + random() % (kGiB >> random() % 24);
    std::vector<u64> lengths{longest};
    for (u64 more = random() % 40; more > 0; --more) {
      const std::array<u64, 6> kinds{
          0, 1, longest / 3 + 1, longest / 2, longest / 2 + 1, random() % longest};
      lengths.push_back(kinds[trial % 2 == 0 ? random() % kinds.size() : 4]);
    }
    EXPECT_LE(capacity_for(lengths, 1 + random() % 5000), longest + 64);
  }
}

}  // namespace
}  // namespace octopir
