// The residue kernels of one instruction set: see lanes.hpp for what it must supply.
#pragma once

#include "kernels/ntt/lanes.hpp"
#include "kernels/residues/lanes.hpp"

namespace octopir::kernels::lanes {

template <class Isa>
class Table {
  using Vec = typename Isa::Vec;
  using L = Lanes<Isa>;
  static constexpr Count kLanes = L::kLanes;

 public:
  static consteval ResidueKernels named(std::string_view name, Feature needs) {
    return {.name = name,
            .needs = needs,
            .add = add,
            .subtract = subtract,
            .multiply = multiply,
            .multiply_add = multiply_add,
            .scale = scale,
            .divide_evenly = divide_evenly,
            .subset_sums = subset_sums,
            .forward = forward,
            .inverse = inverse,
            .spin = spin};
  }

 private:
  /// out = step(field, inputs...), a vector at a time.
  template <class Step, class... Words>
  static void map(const Modulus& m, Word* out, Count count, Step step, const Words*... inputs) {
    with_field<Isa>(m, [=](const auto f) {
      Count i = 0;
      for (; i + kLanes <= count; i += kLanes) L::store(out + i, step(f, L::load(inputs + i)...));
      if (i < count) L::store(out + i, step(f, L::load(inputs + i, count - i)...), count - i);
    });
  }

  static void add(const Modulus& m, Word* out, const Word* a, const Word* b, Count count) {
    const auto step = [](const auto& f, Vec x, Vec y) { return f.sum(x, y); };
    map(m, out, count, step, a, b);
  }

  static void subtract(const Modulus& m, Word* out, const Word* a, const Word* b, Count count) {
    const auto step = [](const auto& f, Vec x, Vec y) { return f.difference(x, y); };
    map(m, out, count, step, a, b);
  }

  static void multiply(const Modulus& m, Word* out, const Word* a, const Word* b, Count count) {
    const auto step = [](const auto& f, Vec x, Vec y) { return f.product(x, y); };
    map(m, out, count, step, a, b);
  }

  static void multiply_add(const Modulus& m, Word* out, const Word* a, const Word* b, Count count) {
    const auto step = [](const auto& f, Vec x, Vec y, Vec z) { return f.sum(f.product(x, y), z); };
    map(m, out, count, step, a, b, out);
  }

  static void scale(const Modulus& m, Word* out, const Word* a, Word by, Count count) {
    const auto factor = L::splat(m.factor(by));
    const auto step = [=](const auto& f, Vec x) { return f.times(x, factor); };
    map(m, out, count, step, a);
  }

  static void divide_evenly(const Modulus& m, Word* a, const Word* dropped, Word divisor,
                            Count count) {
    const auto factor = L::splat(m.factor(m.inverse(divisor)));
    const auto step = [=](const auto& f, Vec x, Vec rest) {
      const Vec if_odd = -(rest & 1) & divisor;
      return f.times(f.sum(f.difference(x, rest), if_odd), factor);
    };
    map(m, a, count, step, a, dropped);
  }

  // subset_sums by the method of the four Russians. For one strip of the words at a time, it lists
  // the 16 sums of each 4 terms. A subset of 64 terms then takes 16 additions, and no branch.
  static constexpr Count kStripVectors = 2;  // with 16 lanes, the lists fill 32 KiB
  static constexpr Count kStripWords = kStripVectors * kLanes;
  struct Strip {
    Vec v[kStripVectors];
  };

  template <class Field>
  static Strip sum_of(const Field& f, const Strip& a, const Strip& b) {
    Strip sum;
    for (Count k = 0; k < kStripVectors; ++k) sum.v[k] = f.sum(a.v[k], b.v[k]);
    return sum;
  }

  /// A strip of whole vectors also fetches the next one, as there are too many streams for the
  /// processor to follow. That about halves the time of 256 subsets on Zen 5.
  template <bool kWhole>
  static Strip load_strip(const Word* from, Count words) {
    Strip strip{};
    if constexpr (kWhole) {
      for (Count k = 0; k < kStripVectors; ++k) {
        strip.v[k] = L::load(from + k * kLanes);
        __builtin_prefetch(from + kStripWords + k * kLanes + kLanes - 1);
      }
    } else {
      std::memcpy(&strip, from, words * sizeof(Word));
    }
    return strip;
  }

  template <bool kWhole>
  static void store_strip(Word* to, const Strip& strip, Count words) {
    if constexpr (kWhole) {
      for (Count k = 0; k < kStripVectors; ++k) L::store(to + k * kLanes, strip.v[k]);
    } else {
      std::memcpy(to, &strip, words * sizeof(Word));
    }
  }

  static void subset_sums(const Modulus& m, Word* sums, const std::uint64_t* masks, Count subsets,
                          const Word* const* terms, Count term_count, Count count) {
    const auto one_strip = [=]<bool kWhole>(const auto f, Count at, Count words) {
      Strip lists[16][16];
      for (auto& list : lists) list[0] = {};
      for (Count i = 0; i < term_count; ++i) {
        const Strip term = load_strip<kWhole>(terms[i] + at, words);
        Strip* list = lists[i / 4];
        const Count known = Count{1} << i % 4;
        for (Count k = 0; k < known; ++k) list[known + k] = sum_of(f, list[k], term);
      }
      for (Count s = 0; s < subsets; ++s) {
        const std::uint64_t mask = masks[s];
        if (mask == 0) continue;
        Strip sum = load_strip<kWhole>(sums + s * count + at, words);
        for (Count k = 0; k < 16 && 4 * k < term_count; k += 2) {
          const Count byte = mask >> 4 * k & 255;
          sum = sum_of(f, sum, sum_of(f, lists[k][byte % 16], lists[k + 1][byte / 16]));
        }
        store_strip<kWhole>(sums + s * count + at, sum, words);
      }
    };
    with_field<Isa>(m, [=](const auto f) {
      for (Count at = 0; at < count; at += kStripWords) {
        const Count left = count - at;
        if (left >= 2 * kStripWords) {
          one_strip.template operator()<true>(f, at, kStripWords);
        } else {
          one_strip.template operator()<false>(f, at, left < kStripWords ? left : kStripWords);
        }
      }
    });
  }

  static void forward(const Modulus& m, Twiddles twiddles, Word* a, Count size, Count node) {
    with_field<Isa>(m, [=](const auto f) { Transform(f, twiddles).forward(a, size, node); });
  }

  static void inverse(const Modulus& m, Twiddles twiddles, Factor by, Word* a, Count size) {
    with_field<Isa>(m, [=](const auto f) { Transform(f, twiddles).inverse(a, size, by); });
  }

  static Word spin(const Modulus& m, Count count) {
    return with_field<Isa>(m, [=](const auto f) {
      constexpr Count kPairs = kLanes < 16 ? 5 : 10;  // as many as the registers hold
      const auto w = L::splat(m.radix);
      Vec v[2 * kPairs];
      for (Count i = 0; i < 2 * kPairs; ++i) v[i] = f.p - static_cast<Word>(i + 1);
      for (Count done = 0; done < count; done += kPairs * kLanes) {
#pragma GCC unroll 10
        for (Count i = 0; i < kPairs; ++i) f.forward(v[2 * i], v[2 * i + 1], w);
      }
      Vec all{};
      for (const Vec& x : v) all ^= x;
      return Word{all[0]};
    });
  }
};

}  // namespace octopir::kernels::lanes
