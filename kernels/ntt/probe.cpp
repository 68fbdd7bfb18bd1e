#include "kernels/ntt/probe.hpp"

#include <omp.h>

#include <array>
#include <bit>
#include <random>

#include "kernels/ntt/ntt.hpp"

namespace octopir::kernels {
namespace {

using Word = ResidueKernels::Word;
using Count = ResidueKernels::Count;
using Words = std::vector<Word>;

// A small prime, those nearest to 2^30 on either side, and the largest. Each is 1 modulo 2^16.
constexpr std::array<Word, 5> kPrimes{65537, 16580609, 1073479681, 1073872897, 4293918721};
constexpr Word kSentinel = 0xA5A5A5A5;

/// Random residues from the seed, or all as large as they can be.
struct Case {
  Word prime = 0;
  Count count = 0;
  bool maximal = false;

  Words residues(Word bound, Count words, Count seed) const {
    std::minstd_rand random(seed + 1);
    Words out(words, bound - 1);
    if (maximal) return out;
    for (Word& word : out) word = static_cast<Word>((Count{random()} << 16 ^ random()) % bound);
    return out;
  }

  Words residues(Count seed) const { return residues(prime, count, seed); }
};

/// `words` between sentinels, and so off any vector's alignment.
Words guarded(Words words) {
  words.insert(words.begin(), kSentinel);
  words.insert(words.end(), 32, kSentinel);
  return words;
}

/// What each of the pointwise kernels makes of the case, one after another.
Words pointwise_results(const ResidueKernels& k, const Case& c) {
  const Modulus m(c.prime);
  const Words a = c.residues(1);
  const Words b = c.residues(2);
  const Word divisor = c.prime - 2;
  Words all;
  const auto run = [&](auto kernel) {
    Words out = guarded(c.residues(3));
    kernel(&out[1]);
    all.insert(all.end(), out.begin(), out.end());
  };
  for (const auto kernel : {k.add, k.subtract, k.multiply, k.multiply_add}) {
    run([&](Word* out) { kernel(m, out, a.data(), b.data(), c.count); });
    if (c.count > 0) run([&](Word* out) { kernel(m, out, out, out + 1, c.count - 1); });
  }
  run([&](Word* out) { k.scale(m, out, a.data(), divisor, c.count); });
  const Words dropped = c.residues(divisor, c.count, 4);
  run([&](Word* out) { k.divide_evenly(m, out, dropped.data(), divisor, c.count); });
  return all;
}

Words subset_results(const ResidueKernels& k, const Case& c) {
  Words all;
  for (const Count term_count : {0, 1, 3, 4, 5, 9, 63, 64}) {
    const Words words = c.residues(c.prime, term_count * c.count, 1);
    std::vector<const Word*> terms(term_count);
    for (Count i = 0; i < term_count; ++i) terms[i] = words.data() + i * c.count;
    const std::uint64_t every = term_count == 0 ? 0 : ~std::uint64_t{0} >> (64 - term_count);
    const std::array<std::uint64_t, 4> masks{every, 0, every & 0x9E3779B97F4A7C15, every & 1};
    Words sums = guarded(c.residues(c.prime, masks.size() * c.count, 2));
    k.subset_sums(Modulus(c.prime), &sums[1], masks.data(), masks.size(), terms.data(), term_count,
                  c.count);
    all.insert(all.end(), sums.begin(), sums.end());
  }
  return all;
}

bool transforms_match(const ResidueKernels& k, const Case& c) {
  const Ntt ntt(c.prime, c.count);
  for (const Count count : {Count{0}, c.count / 2, c.count / 2 + 1, c.count}) {
    Words padded = c.residues(c.prime, count, 1);
    Words words = guarded(c.residues(2));
    ntt.forward(&words[1], padded.data(), count, k);
    padded.resize(c.count);
    if (words != guarded(ntt_reference(padded, ntt.root(), c.prime))) return false;
    ntt.inverse(&words[1], k);
    if (words != guarded(padded)) return false;
  }
  return true;
}

template <class Matches>
Check check_on(const char* kernel, const ResidueKernels& k, std::initializer_list<Count> counts,
               Matches matches) {
  Check check{kernel, std::string(k.name)};
  if (!usable(k.needs)) return check;
  for (const Word prime : kPrimes) {
    for (const Count count : counts) {
      for (const bool maximal : {false, true}) {
        ++check.cases;
        if (matches(k, Case{prime, count, maximal})) continue;
        check.failure = std::to_string(count) + (maximal ? " maximal" : " seeded") +
                        " residues modulo " + std::to_string(prime);
        return check;
      }
    }
  }
  return check;
}

std::vector<Check> check() {
  const auto as_reference = [](auto results) {
    return [=](const ResidueKernels& k, const Case& c) {
      return results(k, c) == results(residue_reference(), c);
    };
  };
  std::vector<Check> checks;
  for (const ResidueKernels& k : residue_variants()) {
    const std::initializer_list<Count> counts{0,  1,  3,  4,  5,  7,  8,  9,  15,
                                              16, 17, 31, 32, 33, 63, 64, 65, 257};
    checks.push_back(check_on("ntt", k, {256, 512, 1024, 2048}, transforms_match));
    checks.push_back(check_on("residues", k, counts, as_reference(pointwise_results)));
    checks.push_back(check_on("subset sums", k, counts, as_reference(subset_results)));
  }
  return checks;
}

Measurement measure_transform(Word prime, Count size, int repeats) {
  const ResidueKernels& k = residue_kernels();
  const Ntt ntt(prime, size);
  const Count round_trips = (Count{1} << 21) / size;
  const Count butterflies = round_trips * size * static_cast<Count>(std::countr_zero(size));
  const Words start = Case{prime, size + 16}.residues(1);
  const auto transforms = [&] {
#pragma omp parallel
    {
      Words words = start;
      Word* aligned = &words[-reinterpret_cast<std::uintptr_t>(words.data()) % 64 / sizeof(Word)];
      for (Count i = 0; i < round_trips; ++i) {
        ntt.forward(aligned, aligned, size, k);
        ntt.inverse(aligned, k);
      }
    }
  };
  const auto in_registers = [&] {
#pragma omp parallel
    k.spin(ntt.modulus(), butterflies);
  };
  const PairedSeconds seconds = time_in_turn(repeats, transforms, in_registers);
  const double all = static_cast<double>(butterflies) * omp_get_max_threads();
  return {
      .kernel = "ntt",
      .variant = std::string(k.name),
      .shape = std::to_string(size) + " points, " + std::to_string(ntt.modulus().bits) + " bits",
      .unit = "butterflies/s",
      .rate = all / seconds.kernel,
      .bound = all / seconds.baseline,
      .bound_is = "butterflies in registers"};
}

std::vector<Measurement> measure(const BenchSize& size) {
  return {measure_transform(kPrimes[2], 8192, size.brief_repeats()),
          measure_transform(kPrimes[2], 32768, size.brief_repeats()),
          measure_transform(kPrimes[4], 2048, size.brief_repeats())};
}

}  // namespace

Probe ntt_probe() { return {"ntt", check, measure}; }

}  // namespace octopir::kernels
