#include "kernels/residues/residues.hpp"

namespace octopir::kernels {
namespace {

using Word = ResidueKernels::Word;
using Count = ResidueKernels::Count;

Word reduced(std::uint64_t value, const Modulus& m) { return static_cast<Word>(value % m.prime); }

void add(const Modulus& m, Word* out, const Word* a, const Word* b, Count count) {
  for (Count i = 0; i < count; ++i) out[i] = reduced(std::uint64_t{a[i]} + b[i], m);
}

void subtract(const Modulus& m, Word* out, const Word* a, const Word* b, Count count) {
  for (Count i = 0; i < count; ++i) out[i] = reduced(std::uint64_t{a[i]} + m.prime - b[i], m);
}

void multiply(const Modulus& m, Word* out, const Word* a, const Word* b, Count count) {
  for (Count i = 0; i < count; ++i) out[i] = m.product(a[i], b[i]);
}

void multiply_add(const Modulus& m, Word* out, const Word* a, const Word* b, Count count) {
  for (Count i = 0; i < count; ++i) out[i] = reduced(std::uint64_t{a[i]} * b[i] + out[i], m);
}

void scale(const Modulus& m, Word* out, const Word* a, Word by, Count count) {
  for (Count i = 0; i < count; ++i) out[i] = m.product(a[i], by);
}

void divide_evenly(const Modulus& m, Word* a, const Word* dropped, Word divisor, Count count) {
  const Word inverse = m.inverse(divisor);
  for (Count i = 0; i < count; ++i) {
    const Word minus_r = dropped[i] % 2 == 0 ? m.prime - dropped[i] : divisor - dropped[i];
    a[i] = m.product(reduced(std::uint64_t{a[i]} + minus_r, m), inverse);
  }
}

void subset_sums(const Modulus& m, Word* sums, const std::uint64_t* masks, Count subsets,
                 const Word* const* terms, Count term_count, Count count) {
  for (Count s = 0; s < subsets; ++s, sums += count) {
    for (Count i = 0; i < term_count; ++i) {
      if ((masks[s] >> i & 1) != 0) add(m, sums, sums, terms[i], count);
    }
  }
}

}  // namespace

const ResidueKernels& residue_reference() {
  static constexpr ResidueKernels kReference{.name = "reference",
                                             .add = add,
                                             .subtract = subtract,
                                             .multiply = multiply,
                                             .multiply_add = multiply_add,
                                             .scale = scale,
                                             .divide_evenly = divide_evenly,
                                             .subset_sums = subset_sums};
  return kReference;
}

}  // namespace octopir::kernels
