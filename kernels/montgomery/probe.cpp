#include "kernels/montgomery/probe.hpp"

#include <omp.h>

#include "kernels/comb/comb.hpp"
#include "kernels/montgomery/probe_ring.hpp"

namespace octopir::kernels {
namespace {

constexpr Limb kSentinel = 0xA5A5A5A5A5A5A5A5;

struct RingCase {
  std::size_t bits;
  std::size_t digits;
};

struct CombCase {
  std::size_t bases;
  std::size_t products;
  std::size_t bytes;
  CombShape shape{};
};

/// Round the ends of each kernel's tiles, the usual moduli, and the longest sums.
constexpr RingCase kRingCases[] = {{16, 1},   {111, 2},  {112, 1},  {113, 3},  {118, 1},
                                   {119, 1},  {255, 2},  {256, 1},  {256, 33}, {1024, 2},
                                   {1024, 5}, {2048, 3}, {3072, 2}, {8192, 2}, {1984, 33}};

constexpr CombCase kCombCases[] = {{0, 3, 4},
                                   {3, 0, 4},
                                   {3, 2, 0},
                                   {1, 1, 1},
                                   {7, 9, 9, {5, 2, 7, 1}},
                                   {9, 7, 17, {3, 9, 4, 3}},
                                   {5, 8, 8, {4, 8, 5, 9}},
                                   {6, 1, 3, {13, 1, 6, 2}}};

std::string describe(const RingCase& shape) {
  return "N^" + std::to_string(shape.digits) + ", " + std::to_string(shape.bits) + "-bit N";
}

/// `count` zeroed elements between two of sentinels.
std::vector<Limb> guarded(const Ring& ring, std::size_t count) {
  std::vector<Limb> limbs((count + 2) * ring.words, kSentinel);
  std::fill_n(&limbs[ring.words], count * ring.words, 0);
  return limbs;
}

/// Takes a product, then its square, in every lane.
bool products_match(SampleRing& sample) {
  const Ring& ring = sample.ring();
  const std::size_t lanes = ring.kernel->lanes;
  const std::vector<Limb> inputs = sample.elements(2 * lanes);
  std::vector<Limb> expected = guarded(ring, lanes);
  std::vector<Limb> actual = expected;
  std::vector<Limb> product(ring.words);
  LaneSources a{};
  LaneSources b{};
  LaneTargets out{};
  for (std::size_t lane = 0; lane < lanes; ++lane) {
    a[lane] = &inputs[lane * ring.words];
    b[lane] = &inputs[(lanes + lane) * ring.words];
    out[lane] = &actual[(lane + 1) * ring.words];
    montgomery_reference(ring, a[lane], b[lane], product.data());
    montgomery_reference(ring, product.data(), product.data(), &expected[(lane + 1) * ring.words]);
  }
  Bundle bundle(ring);
  bundle.load(a);
  bundle.multiply(b);
  bundle.square();
  bundle.store(out);
  return actual == expected;
}

/// Takes a + b, then that from a, with 4N added, in every lane.
bool sums_match(SampleRing& sample) {
  const Ring& ring = sample.ring();
  const MontgomeryKernel& kernel = *ring.kernel;
  const std::size_t words = kernel.lanes * ring.words;
  const std::vector<Limb> inputs = sample.elements(2 * kernel.lanes);
  std::vector<Limb> expected(inputs.data() + words, inputs.data() + 2 * words);
  std::vector<Limb> actual(words);
  LaneSources a{};
  LaneSources b{};
  LaneTargets out{};
  for (std::size_t lane = 0; lane < kernel.lanes; ++lane) {
    a[lane] = &inputs[lane * ring.words];
    b[lane] = a[lane] + words;
    out[lane] = &actual[lane * ring.words];
    Limb* const sum = &expected[lane * ring.words];
    sum_reference(ring, a[lane], 1, b[lane], 0, sum);
    sum_reference(ring, a[lane], -1, sum, 4, sum);
  }
  const Limbs left = allocate_limbs(words);
  const Limbs right = allocate_limbs(words);
  kernel.gather(ring, a.data(), left.get());
  kernel.gather(ring, b.data(), right.get());
  kernel.add(ring, left.get(), right.get(), right.get());
  kernel.subtract(ring, left.get(), right.get(), 2, right.get());
  kernel.scatter(ring, right.get(), out.data());
  return actual == expected;
}

/// Random exponents, with those of one base together. Every other row is `ragged` bytes shorter.
struct SampleExponents {
  SampleExponents(const CombCase& size, std::size_t ragged)
      : bytes(size.bases * size.products * size.bytes) {
    std::mt19937 random(size.bases);
    for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>(random());
    for (std::size_t i = 0; i < size.products; ++i) {
      rows.push_back({bytes.empty() ? nullptr : &bytes[i * size.bytes],
                      size.bytes - std::min(size.bytes, i % 2 * ragged)});
    }
    for (std::size_t j = 0; j < size.bases; ++j) offsets.push_back(j * size.products * size.bytes);
    exponents = {rows, offsets};
  }

  std::vector<std::uint8_t> bytes;
  std::vector<ExponentRow> rows;
  std::vector<std::size_t> offsets;
  Exponents exponents;
};

bool comb_matches(SampleRing& sample, const CombCase& size) {
  const Ring& ring = sample.ring();
  const std::vector<Limb> bases = sample.elements(size.bases);
  const SampleExponents input(size, 2);
  std::vector<Limb> expected(size.products * ring.words);
  comb_reference(ring, bases.data(), input.exponents, expected.data());

  for (const CombShape& shape : {size.shape, plan_comb(ring, input.exponents, 3)}) {
    std::vector<Limb> actual = guarded(ring, size.products);
    comb(ring, bases.data(), input.exponents, shape, &actual[ring.words]);
    const auto words = static_cast<std::ptrdiff_t>(ring.words);
    if (std::ranges::count(actual, kSentinel) != 2 * words) return false;
    if (sample.canonical({actual.begin() + words, actual.end() - words}) !=
        sample.canonical(expected))
      return false;
  }
  return true;
}

std::vector<Check> check() {
  std::vector<Check> checks;
  for (const MontgomeryKernel& kernel : montgomery_kernels()) {
    Check products{"montgomery", std::string(kernel.name)};
    Check combs{"comb", std::string(kernel.name)};
    if (usable(kernel.needs)) {
      for (const RingCase& shape : kRingCases) {
        for (const bool maximal : {false, true}) {
          SampleRing sample(kernel, shape.bits, shape.digits, maximal);
          ++products.cases;
          const bool right = products_match(sample) && (shape.digits > 1 || sums_match(sample));
          if (!right && products.failure.empty())
            products.failure = describe(shape) + (maximal ? ", maximal" : ", random");
        }
      }
      SampleRing sample(kernel, 100, 3);
      for (const CombCase& size : kCombCases) {
        ++combs.cases;
        if (!comb_matches(sample, size) && combs.failure.empty())
          combs.failure = "case " + std::to_string(combs.cases);
      }
    }
    checks.insert(checks.end(), {products, combs});
  }
  return checks;
}

/// Repeated products in every lane of every thread.
Measurement measure_products(const MontgomeryKernel& kernel, const RingCase& shape, int repeats) {
  SampleRing sample(kernel, shape.bits, shape.digits);
  const Ring& ring = sample.ring();
  const std::vector<Limb> element = sample.elements(1);
  const std::size_t count = 10'000'000 / (ring.words * ring.words);
  const auto multiply = [&] {
#pragma omp parallel
    {
      Bundle bundle(ring);
      Bundle factors(ring);
      bundle.load(element.data());
      factors.load(element.data());
      for (std::size_t i = 0; i < count; ++i) bundle.multiply(factors);
    }
  };
  const auto products = static_cast<double>(count * kernel.lanes * omp_get_max_threads());
  const PairedSeconds seconds =
      time_in_turn(repeats, multiply, [&] { sample.limb_products_of(products, 0); });
  return {"montgomery",
          std::string(kernel.name),
          describe(shape),
          "products/s",
          products / seconds.kernel,
          products / seconds.baseline,
          "its limb products alone"};
}

/// The collapse of 64 subtrees of 64 items.
Measurement measure_comb(const MontgomeryKernel& kernel, const RingCase& shape, int repeats) {
  SampleRing sample(kernel, shape.bits, shape.digits);
  const CombCase size{64, 64, shape.bits / 8 - 1};
  const std::vector<Limb> bases = sample.elements(size.bases);
  const SampleExponents input(size, 0);
  std::vector<Limb> products(size.products * sample.ring().words);
  const CombShape plan = plan_comb(sample.ring(), input.exponents, omp_get_max_threads());
  const auto run = [&] {
    comb(sample.ring(), bases.data(), input.exponents, plan, products.data());
  };

  // What no comb of this shape can do without: a product for each entry of a table and for each
  // look-up, and squares from tooth to tooth and along each span.
  const auto real = [](std::size_t count) { return static_cast<double>(count); };
  const double span_bits = real(8 * plan.span_bytes);
  const double teeth = real(size.bases * size.bytes) / real(plan.span_bytes);
  const double entries = real((std::size_t{1} << plan.width) - plan.width - 1);
  const double multiplications =
      teeth / real(plan.width) * (entries + real(size.products) * span_bits);
  const double squares = span_bits * (teeth - real(size.bases) + real(size.products));
  const PairedSeconds seconds =
      time_in_turn(repeats, run, [&] { sample.limb_products_of(multiplications, squares); });
  return {"comb",
          std::string(kernel.name),
          describe(shape) + ", 64 x 64 exponents",
          "B/s",
          real(input.bytes.size()) / seconds.kernel,
          real(input.bytes.size()) / seconds.baseline,
          "its limb products alone, with tables of " + std::to_string(plan.width) + " bits"};
}

std::vector<Measurement> measure(const BenchSize& size) {
  const MontgomeryKernel& kernel = best_of(montgomery_kernels());
  std::vector<Measurement> all;
  for (const RingCase shape : {RingCase{1024, 2}, {2048, 2}, {3072, 2}, {3072, 4}})
    all.push_back(measure_products(kernel, shape, size.brief_repeats()));
  all.push_back(measure_comb(kernel, {1024, 2}, size.repeats));
  return all;
}

}  // namespace

Probe montgomery_probe() { return {"montgomery", check, measure}; }

}  // namespace octopir::kernels
