// The reference is schoolbook multiplication, then long division by Phi_m.
#include <random>

#include "kernels/cyclotomic/gpu.hpp"
#include "kernels/ntt/ntt.hpp"
#include "kernels/probe/resident.hpp"

namespace octopir::kernels::cuda {
namespace {

using std::uint32_t;
using std::uint64_t;
using std::uint8_t;
using Words = std::vector<uint32_t>;

constexpr const char* kPurpose = "a self-check";

/// The largest prime below 2^30 that is 1 modulo 2^16, and one of 24 bits.
constexpr uint32_t kPrimes[] = {1073479681, 16580609};
constexpr uint32_t kPrimeCount = std::size(kPrimes);

/// Elements on both sides.
struct Sample {
  Words words;
  RingElements on_device;

  Sample(const Cyclotomic& ring, uint64_t count, uint64_t seed)
      : on_device(ring.polynomials(count, kPrimeCount)) {
    std::minstd_rand random(seed);
    for (uint64_t i = 0; i < on_device.memory.size(); ++i) {
      const uint32_t prime = kPrimes[i / on_device.length % kPrimeCount];
      words.push_back(i < on_device.length ? prime - 1 : random() % prime);
    }
    on_device.memory.upload(words);
  }

  std::span<const uint32_t> row(uint64_t element, uint64_t prime) const {
    return {&words[(element * kPrimeCount + prime) * on_device.length], on_device.length};
  }
};

Words cyclotomic(const CyclotomicShape& shape, uint32_t prime) {
  Words phi(shape.degree + 1);
  phi[0] = 1;
  for (const uint64_t k : shape.above) {
    for (uint64_t i = phi.size(); i-- > k;) phi[i] = (phi[i] + prime - phi[i - k]) % prime;
  }
  for (const uint64_t k : shape.below) {
    for (uint64_t i = k; i < phi.size(); ++i) phi[i] = (phi[i] + phi[i - k]) % prime;
  }
  return phi;
}

/// A sum of products modulo one prime.
class Sum {
 public:
  Sum(const CyclotomicShape& shape, uint32_t prime)
      : prime_(prime), phi_(cyclotomic(shape, prime)), wide_(2 * shape.degree) {}

  void add(std::span<const uint32_t> a, std::span<const uint32_t> b, uint64_t shift = 0) {
    for (uint64_t i = 0; i < a.size(); ++i) {
      for (uint64_t j = 0; a[i] != 0 && j < b.size(); ++j)
        wide_[shift + i + j] = (wide_[shift + i + j] + uint64_t{a[i]} * b[j]) % prime_;
    }
  }

  void append_remainder(Words& to) {
    const uint64_t degree = phi_.size() - 1;
    for (uint64_t top = wide_.size(); top-- > degree;)
      add(Words{(prime_ - wide_[top]) % prime_}, phi_, top - degree);
    std::copy_n(wide_.begin(), degree, std::back_inserter(to));
  }

 private:
  uint32_t prime_;
  Words phi_;
  Words wide_;
};

bool products_match(const Cyclotomic& ring, const CyclotomicShape& shape) {
  constexpr uint64_t kFirst = 1;
  constexpr uint64_t kCount = 2;
  const Sample a(ring, 2, 1);
  const Sample b(ring, 2, 2);
  Words products;
  Words switched;
  for (uint64_t v = kFirst; v < kFirst + kCount; ++v) {
    for (uint64_t j = 0; j < kPrimeCount; ++j) {
      Sum sum(shape, kPrimes[j]);
      sum.add(a.row(v % 2, j), b.row(v / 2, j));
      sum.append_remainder(products);
    }
    const auto last = std::span(products).last(2 * shape.degree);
    std::ranges::copy(last.first(shape.degree), std::back_inserter(switched));
    residue_reference().divide_evenly(Modulus(kPrimes[0]),
                                      &switched[switched.size() - shape.degree],
                                      &last[shape.degree], kPrimes[1], shape.degree);
  }

  const RingElements made =
      ring.products(ring.transform(a.on_device), ring.transform(b.on_device), kFirst, kCount);
  const DeviceBuffer<uint64_t> wide(ring.device(), products.size(), kPurpose);
  widen(ring.device(), made, wide.data());
  return std::ranges::equal(wide.download(), products) &&
         ring.switched(made).memory.download() == switched;
}

struct PieceCase {
  uint64_t factors, first_entry, entries, entry_bytes, piece_bits, first_piece, width;
};

/// Through spectra, and where the pieces are short, on the tensor cores too.
bool sums_match(const Cyclotomic& ring, const CyclotomicShape& shape, const PieceCase& c) {
  const Sample factors(ring, c.factors, 3);
  const uint64_t pitch = c.entry_bytes + 1;
  const std::vector<uint8_t> bytes = seeded_bytes(c.entries * pitch, 4);
  const uint64_t count = ceil_div(c.first_entry % c.factors + c.entries, c.factors) * c.width;
  Words expected;
  for (uint64_t row = 0; row < count * kPrimeCount; ++row) {
    Sum sum(shape, kPrimes[row % kPrimeCount]);
    for (uint64_t place = 0; place < c.factors; ++place) {
      const uint64_t entry =
          row / kPrimeCount / c.width * c.factors + place - c.first_entry % c.factors;
      const uint64_t first = (c.first_piece + row / kPrimeCount % c.width) * c.piece_bits;
      Words piece;
      for (uint64_t bit = first; bit < std::min(first + c.piece_bits, 8 * c.entry_bytes); ++bit)
        piece.push_back(entry < c.entries ? bytes[entry * pitch + bit / 8] >> bit % 8 & 1 : 0);
      sum.add(piece, factors.row(place, row % kPrimeCount));
    }
    sum.append_remainder(expected);
  }

  const DeviceBuffer<uint8_t> tile(ring.device(), bytes, kPurpose);
  const Pieces pieces{tile.data(), pitch,        c.entry_bytes, c.first_entry,
                      c.entries,   c.piece_bits, c.first_piece, c.width};
  RingElements sums = ring.spectra(count, kPrimeCount);
  sums.memory.zero();
  add_products(ring.device(), ring.ring(), ring.transform(pieces, kPrimeCount), c.first_entry,
               c.width, ring.transform(factors.on_device), sums);
  return ring.interpolate(sums).memory.download() == expected &&
         (c.piece_bits > kShortPieceBits ||
          ring.sum_pieces(pieces, factors.on_device).memory.download() == expected);
}

/// The longest transform, which takes all the shared memory that there is, and back.
bool longest_matches(Device& device) {
  const CyclotomicShape shape{
      21845, 16384, {5, 17, 257}, {1, 85, 1285, 4369}, {kPrimes[0], kPrimes[1]}};
  const Cyclotomic ring(device, shape);
  const Sample a(ring, 1, 5);
  Words expected;
  for (uint64_t j = 0; j < kPrimeCount; ++j) {
    Words padded(ring.ring().points());
    std::ranges::copy(a.row(0, j), padded.begin());
    std::ranges::copy(ntt_reference(padded, Ntt(kPrimes[j], padded.size()).root(), kPrimes[j]),
                      std::back_inserter(expected));
  }
  const RingElements spectrum = ring.transform(a.on_device);
  return spectrum.memory.download() == expected &&
         ring.interpolate(spectrum).memory.download() == a.words;
}

}  // namespace

std::vector<Check> check_cyclotomic(Device& device) {
  std::vector<Check> checks{{"ring product", "cuda"}, {"ring sums", "cuda"}};
  const auto expect = [](Check& check, bool matches, uint64_t count, const std::string& unit) {
    ++check.cases;
    if (!matches && check.failure.empty()) check.failure = std::to_string(count) + unit;
  };

  // Orders of one to three primes, whose half transforms have 7 to 10 levels.
  const Words primes(std::begin(kPrimes), std::end(kPrimes));
  const CyclotomicShape shapes[] = {{255, 128, {3, 5, 17}, {1, 15, 51, 85}, primes},
                                    {251, 250, {}, {1}, primes},
                                    {511, 432, {1}, {7, 73}, primes},
                                    {1141, 972, {1}, {7, 163}, primes}};
  for (const CyclotomicShape& shape : shapes)
    expect(checks[0], products_match({device, shape}, shape), shape.order, " as the order");
  expect(checks[0], longest_matches(device), 32768, " points");

  // One factor, an odd number of them, more sums than a warp takes, and long pieces.
  const Cyclotomic ring(device, shapes[0]);
  for (const PieceCase& c :
       {PieceCase{1, 4, 2, 1, 16, 0, 1}, PieceCase{3, 5, 7, 5, 13, 1, 3},
        PieceCase{2, 1, 9, 27, 16, 0, 14}, PieceCase{19, 0, 20, 21, 128, 0, 2}})
    expect(checks[1], sums_match(ring, shapes[0], c), c.factors, " factors");
  return checks;
}

}  // namespace octopir::kernels::cuda
