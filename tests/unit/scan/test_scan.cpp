#include <NTL/GF2E.h>
#include <gtest/gtest.h>
#include <omp.h>
#include <sys/mman.h>

#include <random>

#include "base/range.hpp"
#include "kernels/dpf/probe.hpp"
#include "kernels/probe/resident.hpp"
#include "kernels/read/probe.hpp"
#include "kernels/read/read.hpp"
#include "kernels/scan/gf256.hpp"
#include "kernels/scan/probe.hpp"
#include "kernels/scan/scan.hpp"

namespace octopir::kernels {
namespace {

/// Sets the number of threads for as long as it lives.
class Threads {
 public:
  explicit Threads(int count) { omp_set_num_threads(count); }
  ~Threads() { omp_set_num_threads(before_); }

 private:
  int before_ = omp_get_max_threads();
};

/// Zeros that take no memory until they are written, between two pages that fault.
class Fenced {
 public:
  explicit Fenced(u64 size) : size_(size), inner_(round_up(size, kFence)) {
    start_ = static_cast<u8*>(mmap(nullptr, inner_ + 2 * kFence, PROT_NONE,
                                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
    EXPECT_EQ(mprotect(start_ + kFence, inner_, PROT_READ | PROT_WRITE), 0);
#ifdef MADV_HUGEPAGE
    madvise(start_ + kFence, inner_, MADV_HUGEPAGE);
#endif
  }
  ~Fenced() { munmap(start_, inner_ + 2 * kFence); }

  /// They end at the fence.
  ByteSpan bytes() const { return {start_ + kFence + inner_ - size_, size_}; }

 private:
  static constexpr u64 kFence = 64 * kKiB;
  u64 size_;
  u64 inner_;
  u8* start_;
};

std::vector<ScanVariant> usable_variants() {
  std::vector<ScanVariant> variants;
  for (const ScanVariant& variant : scan_variants()) {
    if (usable(variant.needs)) variants.push_back(variant);
  }
  return variants;
}

NTL::GF2X polynomial(u64 bits) { return NTL::GF2XFromBytes(bytes_of(bits).data(), sizeof bits); }

TEST(Gf256, AgreesWithNtl) {
  const NTL::GF2EPush field(polynomial(0x11B));
  const auto element = [](u64 byte) { return NTL::conv<NTL::GF2E>(polynomial(byte)); };
  for (u64 a = 0; a < 256; ++a) {
    for (u64 b = 0; b < 256; ++b) {
      ASSERT_TRUE(element(gf256_product(a, b)) == element(a) * element(b)) << a << " x " << b;
    }
    if (a != 0) {
      ASSERT_TRUE(element(gf256_inverse(a)) == NTL::inv(element(a))) << a;
    }
  }
}

TEST(ScanReference, GivesSumsWorkedOutByHand) {
  const Bytes rows{0x57, 0x01, 0x57, 0x02, 0xF0, 0x04};
  const Bytes bytes{0xEE, 0x83, 0x13, 0x00};  // FIPS 197: 57 x 83 = C1, and 57 x 13 = FE
  const u8* factors = bytes.data();
  EXPECT_EQ(scan_ref(Field::gf256, 2, {rows.data(), 3, {&factors, 1}, 1}),
            (RowSums{{0xC1 ^ 0xFE, 0x83 ^ 0x26}}));
  // Bits 8, 9 and 10 are 1, 1 and 0.
  EXPECT_EQ(scan_ref(Field::gf2, 2, {rows.data(), 3, {&factors, 1}, 8}), (RowSums{{0x00, 0x03}}));
}

TEST(Probes, EveryUsableVariantMatchesItsReference) {
  for (const Probe& probe : {read_probe(), scan_probe(), dpf_probe()}) {
    for (const Check& check : probe.check()) {
      EXPECT_EQ(check.failure, "") << check.variant;
      if (check.variant.ends_with("portable")) {
        EXPECT_GT(check.cases, 0U) << check.variant;
      }
    }
  }
}

TEST(StreamRead, IsTheXorOfTheWordsOnAnyThreads) {
  const Bytes bytes = seeded_bytes(100'003, 1);
  for (const u64 size : {0, 5, 64, 1000, 100'003}) {
    std::vector<u64> words(size / 8 + 1);
    std::memcpy(words.data(), bytes.data(), size);
    u64 expected = 0;
    for (const u64 word : words) expected ^= word;
    for (const int count : {1, 2, 3, 7}) {
      const Threads threads(count);
      EXPECT_EQ(stream_read(bytes.data(), size), expected) << size << " bytes, " << count;
    }
  }
}

// Each tile and each query ends at a page that faults.
TEST(Scan, IsTheSameForAnyTilesAndThreadsAndStaysInBounds) {
  for (u64 seed = 0; seed < 60; ++seed) {
    std::mt19937_64 random(seed);
    const Field field = seed % 2 == 0 ? Field::gf2 : Field::gf256;
    const u64 rows = 1 + random() % 200;
    const u64 row_bytes = 1 + random() % 700;
    const u64 first = random() % 100;
    const Bytes database = seeded_bytes(rows * row_bytes, seed);
    const u64 factor_bytes = ceil_div(first + rows, field == Field::gf2 ? 8 : 1);
    const Fenced queries(factor_bytes + 20);
    std::ranges::copy(seeded_bytes(factor_bytes + 20, ~seed), queries.bytes().begin());
    std::vector<const u8*> factors(1 + random() % 20 * (seed % 3 != 0 ? 1 : 0));
    for (u64 q = 0; q < factors.size(); ++q) factors[q] = queries.bytes().data() + 20 - q;
    const RowSums expected = scan_ref(field, row_bytes, {database.data(), rows, factors, first});

    const Threads threads(1 + static_cast<int>(seed % 7));
    const Fenced buffer(database.size());
    for (const ScanVariant& variant : usable_variants()) {
      if (variant.field != field) continue;
      Scan scan(variant, factors.size(), row_bytes, rows);
      for (u64 row = 0, count = 0; row < rows; row += count) {
        count = std::min(random() % 150, rows - row);
        const ByteSpan tile = buffer.bytes().last(count * row_bytes);
        std::copy_n(&database[row * row_bytes], tile.size(), tile.begin());
        scan.add({tile.data(), count, factors, first + row});
      }
      ASSERT_EQ(std::move(scan).finish(), expected) << variant.name << ", seed " << seed;
    }
  }
}

TEST(Scan, EveryBatchHasAVariantUnderEveryCap) {
  const Isa before = isa_cap();
  for (const Isa cap : kIsas) {
    set_isa_cap(cap);
    for (const Field field : {Field::gf2, Field::gf256}) {
      for (u64 batch = 1; batch <= 4096; ++batch) {
        const ScanVariant& variant = scan_variant(field, batch);
        ASSERT_TRUE(variant.field == field && usable(variant.needs)) << batch;
      }
    }
  }
  set_isa_cap(before);
}

TEST(Scan, TakesFactorsPastTwoToThe32) {
  constexpr u64 kFirst = (u64{1} << 35) + 3;
  const Bytes rows = seeded_bytes(70 * 10, 1);
  for (const ScanVariant& variant : usable_variants()) {
    const u64 first = variant.field == Field::gf2 ? kFirst : kFirst / 8;
    const Fenced query(kFirst / 8 + 70);
    std::ranges::copy(seeded_bytes(70, 2), &query.bytes()[kFirst / 8]);
    const u8* all = query.bytes().data();
    const u8* last = all + kFirst / 8;
    EXPECT_EQ(scan_once(variant, 10, {rows.data(), 70, {&all, 1}, first}),
              scan_ref(variant.field, 10,
                       {rows.data(), 70, {&last, 1}, variant.field == Field::gf2 ? 3U : 0U}))
        << variant.name;
  }
}

TEST(Scan, ReadsRowsPastTwoToThe32) {
  if (std::getenv("OCTOPIR_FULL") == nullptr) GTEST_SKIP() << "set OCTOPIR_FULL=1";
  constexpr u64 kRowBytes = 4099;
  constexpr u64 kRows = 9 * kGiB / kRowBytes;
  const Fenced database(kRows * kRowBytes);
  const Bytes last_row = seeded_bytes(kRowBytes, 1);
  std::ranges::copy(last_row, database.bytes().last(kRowBytes).begin());
  const Bytes ones(kRows, 1);
  const Bytes all_bits(kRows, 0xFF);
  for (const ScanVariant& variant : usable_variants()) {
    const u8* factors = variant.field == Field::gf2 ? all_bits.data() : ones.data();
    EXPECT_EQ(scan_once(variant, kRowBytes, {database.bytes().data(), kRows, {&factors, 1}}),
              RowSums{last_row})
        << variant.name;
  }
  const u64 tail_bytes = kRowBytes + (kRows - 1) * kRowBytes % 8;
  EXPECT_EQ(stream_read(database.bytes().data(), database.bytes().size()),
            stream_read_ref(database.bytes().last(tail_bytes).data(), tail_bytes));
}

}  // namespace
}  // namespace octopir::kernels
