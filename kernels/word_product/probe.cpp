#include "kernels/word_product/probe.hpp"

#include <omp.h>

#include <cstring>
#include <random>

#include "kernels/peak/peak.hpp"
#include "kernels/probe/resident.hpp"
#include "kernels/word_product/tile.hpp"

namespace octopir::kernels::word_product {
namespace {

using Bytes = std::vector<u8>;

constexpr u64 kSeed = 47;
constexpr u64 kSentinelBytes = 67;
constexpr u8 kSentinel = 0xa5;

struct Case {
  u64 matrices;
  u64 columns;
  u64 item_bytes;
  u64 offset;
  u64 bytes;
};

constexpr Case kCases[]{
    {1, 96, 96, 0, 0},             // nothing
    {1, 48, 1, 0, 1},              // one byte
    {1, 96, 5 * 96, 0, 480},       // a tile's rows, less one,
    {5, 48, 6 * 96, 0, 2880},      // exactly,
    {6, 48, 6 * 96 + 1, 0, 3462},  // and with one byte more
    {7, 96, 95, 0, 665},           // around a tile's matrices
    {11, 48, 96, 0, 1056},
    {12, 96, 97, 0, 1164},
    {13, 48, 96, 0, 1248},
    {170, 48, 96, 0, 16320},         // the longest side of a query
    {3, 48, 200, 701, 3000},         // several groups, from and to the middle of a word
    {2, 48, 385 * 96, 36001, 2000},  // more than a block of rows, with the window across two items
    {4, 48, 1 << 16, 131073, 1},     // one byte in the middle of a group
};

u64 out_residues(const Case& c) {
  const u64 groups = (c.offset + c.bytes) / (c.matrices * c.item_bytes) + 1;
  return groups * Window{.item_bytes = c.item_bytes}.slices() * c.columns;
}

Bytes make_residues(u64 count, bool maximal, std::mt19937_64& random) {
  Bytes residues(count * kResidueBytes);
  for (u64 i = 0; i < count; ++i) {
    const u64 residue = maximal ? kPrime - 1 : random() % kPrime;
    std::memcpy(&residues[i * kResidueBytes], &residue, kResidueBytes);
  }
  return residues;
}

Bytes between_sentinels(const Bytes& bytes) {
  Bytes guarded(bytes.size() + 2 * kSentinelBytes, kSentinel);
  std::ranges::copy(bytes, guarded.begin() + kSentinelBytes);
  return guarded;
}

/// Checks multiply_add from a random start, and then `add` on the start and a product from zero.
bool matches(const Variant& variant, const Case& c, bool maximal) {
  std::mt19937_64 random(kSeed);
  const Bytes words = maximal ? Bytes(c.bytes, 0xff) : seeded_bytes(c.bytes, kSeed + 1);
  const Bytes entries = make_residues(c.matrices * kSliceWords * c.columns, maximal, random);
  const Bytes start = make_residues(out_residues(c), maximal, random);
  const Matrices matrices{entries.data(), c.matrices, c.columns};
  const Window window{words, c.offset, c.item_bytes};

  Bytes expected = between_sentinels(start);
  multiply_add_reference(matrices, window, &expected[kSentinelBytes]);

  Bytes storage(storage_bytes(variant, matrices));
  const Panels panels = make_panels(variant, matrices, storage.data());
  Bytes in_one_step = between_sentinels(start);
  multiply_add(panels, window, &in_one_step[kSentinelBytes]);

  Bytes in_two_steps = between_sentinels(Bytes(start.size()));
  multiply_add(panels, window, &in_two_steps[kSentinelBytes]);
  variant.add(start.data(), &in_two_steps[kSentinelBytes], out_residues(c));
  return in_one_step == expected && in_two_steps == expected;
}

Check check_variant(const Variant& variant) {
  Check result{.kernel = "word product", .variant = variant.name};
  if (!usable(variant.needs)) return result;
  for (const Case& c : kCases) {
    for (const bool maximal : {false, true}) {
      ++result.cases;
      if (matches(variant, c, maximal)) continue;
      result.failure = (maximal ? "maximal values" : "seed " + std::to_string(kSeed)) + ", " +
                       std::to_string(c.matrices) + " matrices, items of " +
                       std::to_string(c.item_bytes) + " bytes";
      return result;
    }
  }
  return result;
}

std::vector<Check> check() {
  std::vector<Check> checks;
  for (const Variant& variant : variants()) checks.push_back(check_variant(variant));
  return checks;
}

/// `count` multiply-adds in all, on every thread, with the widest vectors that are usable.
void spin_fma(u64 count) {
  auto* spin = spin_fma_portable;
#ifdef __x86_64__
  if (usable(Feature::avx2)) spin = spin_fma_avx2;
  if (usable(Feature::avx512f)) spin = spin_fma_avx512f;
#endif
#pragma omp parallel
  { [[maybe_unused]] const volatile double kept = spin(count / omp_get_num_threads()); }
}

/// The paper's case. A byte is half a word, which meets 96 entries of two doubles each.
/// With IFMA, Winograd's inner product halves the multiplications.
std::vector<Measurement> measure(const BenchSize& size) {
  constexpr u64 kFiles = 12;
  constexpr u64 kColumns = 96;
  constexpr u64 kMultiplyAddsPerByte = 96;
  const u64 file_bytes = std::clamp<u64>(size.bytes / kFiles, 1, 3'000'000);

  std::mt19937_64 random(kSeed);
  const ResidentBytes files(kFiles * file_bytes);
  const std::span words(files.data(), kFiles * file_bytes);
  const Bytes entries = make_residues(kFiles * kSliceWords * kColumns, false, random);
  const Matrices matrices{entries.data(), kFiles, kColumns};
  const Window window{.bytes = words, .item_bytes = file_bytes};
  const Variant& variant = best_of(variants());
  Bytes storage(storage_bytes(variant, matrices));
  Bytes out(window.slices() * kColumns * kResidueBytes);

  const bool by_integers = variant.needs == Feature::ifma;
  const auto multiplications_alone = [&] {
    const u64 count = kMultiplyAddsPerByte * words.size();
    if (!by_integers) return spin_fma(count);
    peak_of(Instruction::product)->run(static_cast<double>(count) / 2 * sizeof(u64));
  };
  const PairedSeconds seconds = time_in_turn(
      size.repeats,
      [&] { multiply_add(make_panels(variant, matrices, storage.data()), window, out.data()); },
      multiplications_alone);
  const auto bytes = static_cast<double>(words.size());
  return {{.kernel = "word product",
           .variant = variant.name,
           .shape = "12 files of " + std::to_string(file_bytes / 1000) + " kB",
           .unit = "B/s",
           .rate = bytes / seconds.kernel,
           .bound = bytes / seconds.baseline,
           .bound_is = by_integers ? "IFMA peak / 48" : "FMA peak / 96"}};
}

}  // namespace
}  // namespace octopir::kernels::word_product

namespace octopir::kernels {

Probe word_product_probe() { return {"word_product", word_product::check, word_product::measure}; }

}  // namespace octopir::kernels
