#include <bit>

#include "kernels/comb/gpu.hpp"
#include "kernels/montgomery/probe_ring.hpp"
#include "kernels/probe/resident.hpp"

namespace octopir::kernels::cuda {
namespace {

using std::uint32_t;
using std::uint64_t;
using std::uint8_t;

constexpr const char* kPurpose = "a self-check";

/// A product, then its square, which takes the limbs that the device leaves too large.
bool products_match(Device& device, uint64_t bits, bool maximal) {
  constexpr uint64_t kCount = 3;
  SampleRing sample(team_layout(bits), bits, 2, maximal);
  const Ring& ring = sample.ring();
  const std::vector<Limb> a = sample.elements(kCount);
  const std::vector<Limb> b = sample.elements(kCount);
  std::vector<Limb> expected = a;  // the last must stay
  std::vector<Limb> product(ring.words);
  for (uint64_t at = 0; at + ring.words < a.size(); at += ring.words) {
    montgomery_reference(ring, &a[at], &b[at], product.data());
    montgomery_reference(ring, product.data(), product.data(), &expected[at]);
  }

  const Comb comb(device, ring);
  const Comb::Elements x = comb.upload(a);
  const Comb::Elements y = comb.upload(b);
  multiply_elements(device, comb.ring(), {x.data(), x.data(), y.data(), kCount - 1});
  multiply_elements(device, comb.ring(), {x.data(), x.data(), x.data(), kCount - 1});
  return comb.download(x) == expected;
}

struct CombCase {
  uint64_t bits, bases, items, item_bytes, chunks;
  CombShape shape;
};

constexpr CombCase kCombCases[] = {{256, 7, 3, 9, 2, {3, 2, 4, 3}},
                                   {512, 3, 17, 2, 1, {4, 1, 3, 1}},
                                   {768, 2, 1, 3, 2, {3, 1, 2, 2}}};

bool comb_matches(Device& device, const CombCase& c) {
  SampleRing sample(team_layout(c.bits), c.bits, 2);
  const std::vector<Limb> bases = sample.elements(c.bases);
  const uint64_t row_bytes = c.items * c.item_bytes;
  const std::vector<uint8_t> bytes = seeded_bytes(c.bases * row_bytes, 1);
  const DeviceBuffer<uint8_t> tile(device, bytes, kPurpose);
  const ExponentGrid grid{tile.data(),  row_bytes, c.items,
                          c.item_bytes, c.chunks,  ceil_div(c.item_bytes, c.chunks)};

  std::vector<ExponentRow> rows;
  for (uint64_t i = 0; i < grid.products(); ++i) {
    const uint64_t within = i % c.chunks * grid.chunk_bytes;
    rows.push_back({&bytes[i / c.chunks * c.item_bytes + within],
                    std::min(grid.chunk_bytes, c.item_bytes - within)});
  }
  std::vector<std::size_t> offsets;
  for (uint64_t j = 0; j < c.bases; ++j) offsets.push_back(j * row_bytes);
  std::vector<Limb> expected(rows.size() * sample.ring().words);
  comb_reference(sample.ring(), bases.data(), {rows, offsets}, expected.data());

  const Comb comb(device, sample.ring());
  Comb::Elements products = comb.ones(rows.size());
  comb.multiply_by_powers(comb.upload(bases), grid, c.shape, products);
  return sample.canonical(comb.download(products)) == sample.canonical(expected);
}

/// Against the sum over submasks, for a modulus of two words.
bool moebius_matches(Device& device, uint32_t children) {
  constexpr uint64_t kModulus = 0xFEDCBA9876543211;
  const std::vector<uint8_t> bytes = seeded_bytes(1024, 1);
  const DeviceBuffer<uint8_t> tile(device, bytes, kPurpose);
  const Families families{tile.data(), bytes.size(), 1, 3, children, 19, 7, 1, 2};
  const uint64_t products = families.count * families.chunks;

  std::vector<uint64_t> expected(children * products);
  for (uint64_t i = 0; i < expected.size(); ++i) {
    const uint64_t k = i / products;
    const uint64_t within = (families.first_chunk + i % families.chunks) * families.chunk_bytes;
    for (uint64_t j = 0; j <= k; ++j) {
      const uint64_t item = families.first_item + i % products / families.chunks * children + j;
      uint64_t child = 0;
      for (uint64_t b = std::min(within + families.chunk_bytes, families.item_bytes); b-- > within;)
        child = child << 8 | bytes[item * families.item_bytes + b];
      const __uint128_t term = std::popcount(k ^ j) % 2 == 0 ? child : kModulus - child;
      if ((j & ~k) == 0) expected[i] = (expected[i] + term) % kModulus;
    }
  }

  const DeviceBuffer<uint64_t> modulus(device, {&kModulus, 1}, kPurpose);
  const DeviceBuffer<uint64_t> out(device, expected.size(), kPurpose);
  moebius_transform(device, families, reinterpret_cast<const uint32_t*>(modulus.data()), 2,
                    reinterpret_cast<uint32_t*>(out.data()));
  return out.download() == expected;
}

}  // namespace

std::vector<Check> check_comb(Device& device) {
  std::vector<Check> checks{
      {"montgomery", "cuda"}, {"comb", "cuda"}, {"Moebius transform", "cuda"}};
  const auto expect = [](Check& check, bool matches, uint64_t count, const std::string& unit) {
    ++check.cases;
    if (!matches && check.failure.empty()) check.failure = std::to_string(count) + unit;
  };
  for (const uint64_t bits : {256, 401, 1024, 2048, 3072, 8192})
    expect(checks[0], products_match(device, bits, false), bits, " bits, random");
  for (const uint64_t bits : {256, 3243})
    expect(checks[0], products_match(device, bits, true), bits, " bits, maximal");
  for (const CombCase& c : kCombCases) expect(checks[1], comb_matches(device, c), c.bits, " bits");
  for (const uint32_t children : {2, 7, 16})
    expect(checks[2], moebius_matches(device, children), children, " children");
  return checks;
}

}  // namespace octopir::kernels::cuda
