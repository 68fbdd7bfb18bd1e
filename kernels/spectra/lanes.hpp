// The product of spectra, written once for every instruction set.
//
// An instruction set is a type `Isa`, in an anonymous namespace, with
//   Pairs            64-bit lanes of two words each, in the compiler's vector extension
//   product(a, b)    of the lanes' lower words
//   upper(a)         each lane's upper word in the place of its lower one, under anything
#pragma once

#include <cstring>

#include "kernels/spectra/spectra.hpp"

namespace octopir::kernels {

template <class Isa>
class SpectrumLanes {
  using Pairs = typename Isa::Pairs;
  using Count = std::uint64_t;

 public:
  static consteval SpectrumVariant named(std::string_view name, Feature needs) {
    return {name, needs, multiply_add};
  }

 private:
  static constexpr Count kLine = 64;
  static constexpr Count kLower = 0xFFFFFFFF;

  /// The processor's own prefetcher stops at the end of each 4 KiB.
  static constexpr Count kBytesAhead = 2048;

  /// Products of 64 bits overflow at once. So their upper words are also added apart, and what the
  /// lower words came to is the difference.
  struct Sum {
    Pairs wrapped;
    Pairs uppers{};

    void add(Pairs term) {
      wrapped += term;
      uppers += term >> 32;
    }

    /// In the lower words.
    Pairs residue() const {
      constexpr Count kFold = kSpectrumFold;
      static_assert(SpectrumVariant::kMostRows <= 1024 && kFold < 1 << 14);
      const Pairs fold = Pairs{} + kFold;
      Pairs x = wrapped - (uppers << 32) + Isa::product(uppers, fold) +
                Isa::product(Isa::upper(uppers), Pairs{} + kFold * kFold);  // below 2^47
      x = (x & kLower) + Isa::product(Isa::upper(x), fold);                 // below twice the prime
      return x + Isa::product(Isa::upper(x + kFold), fold);
    }
  };

  static Pairs load(const void* from) {
    Pairs pairs;
    std::memcpy(&pairs, from, sizeof pairs);
    return pairs;
  }

  /// One vector's worth of points, down the rows.
  [[gnu::always_inline]] static void add_points(const std::uint8_t* words, Count rows, Count stride,
                                                const std::uint32_t* factors, std::uint32_t* sums,
                                                bool fetch) {
    const Pairs before = load(sums);
    Sum even{before & kLower};
    Sum odd{before >> 32};
    for (Count r = 0; r < rows; ++r, words += stride, factors += kSpectrumWords) {
      if (fetch) __builtin_prefetch(words + kBytesAhead, 0, /*second level=*/2);
      const Pairs word = load(words);
      const Pairs factor = load(factors);
      even.add(Isa::product(word, factor));
      odd.add(Isa::product(Isa::upper(word), Isa::upper(factor)));
    }
    const Pairs after = (even.residue() & kLower) | odd.residue() << 32;
    std::memcpy(sums, &after, sizeof after);
  }

  [[gnu::always_inline]] static void add_rows(SpectrumMatrix matrix, Count rows,
                                              SpectrumVector vector) {
    for (Count line = 0; line < matrix.columns * kSpectrumBytes; line += kLine) {
      for (Count at = line; at < line + kLine; at += sizeof(Pairs)) {
        add_points(matrix.bytes + at, rows, matrix.stride, vector.factors + at % kSpectrumBytes / 4,
                   vector.sums + at / 4, at == line);
      }
    }
  }

  /// With the usual number of rows as a constant, their loop is unrolled.
  static void multiply_add(const SpectrumMatrix& matrix, const SpectrumVector& vector) {
    constexpr Count kMost = SpectrumVariant::kMostRows;
    matrix.rows == kMost ? add_rows(matrix, kMost, vector) : add_rows(matrix, matrix.rows, vector);
  }
};

}  // namespace octopir::kernels
