#include "kernels/byte_product/byte_product.hpp"

#include <omp.h>

#include <algorithm>
#include <array>
#include <memory>

#include "kernels/byte_product/variants.hpp"

namespace octopir::kernels {
namespace {

using std::uint32_t;
using std::uint64_t;

constexpr uint64_t kLineWords = 16;

/// Threads share out the columns in multiples of this, so that no two write to one cache line.
constexpr uint64_t kColumnUnit = 256;

constexpr uint64_t units_of(uint64_t size, uint64_t unit) { return (size + unit - 1) / unit; }

/// Words for each thread, which start on a cache line and are not touched here.
class Scratch {
 public:
  Scratch(uint64_t threads, uint64_t words)
      : words_(units_of(words, kLineWords) * kLineWords),
        memory_(std::make_unique_for_overwrite<uint32_t[]>(threads * words_ + kLineWords)) {}

  uint32_t* of(uint64_t thread) const {
    const uint64_t skipped = -reinterpret_cast<std::uintptr_t>(memory_.get()) % 64 / 4;
    return memory_.get() + skipped + thread * words_;
  }

 private:
  uint64_t words_;
  std::unique_ptr<uint32_t[]> memory_;
};

struct Runner {
  ByteProductVariant::Kernel kernel;
  Scratch scratch;

  void operator()(uint64_t thread, const ByteMatrix& matrix, const ProductVectors& vectors) const {
    if (matrix.rows > 0 && matrix.columns > 0) kernel(matrix, vectors, scratch.of(thread));
  }
};

/// Needs no sums of the threads' own, which for a batch would be large.
void split_columns(const Runner& run, uint64_t threads, const ByteMatrix& matrix,
                   const ProductVectors& vectors) {
  const uint64_t units = units_of(matrix.columns, kColumnUnit);
#pragma omp parallel for schedule(static) if (threads > 1)
  for (uint64_t t = 0; t < threads; ++t) {
    const uint64_t first = units * t / threads * kColumnUnit;
    const uint64_t end = std::min(units * (t + 1) / threads * kColumnUnit, matrix.columns);
    ProductVectors mine = vectors;
    mine.sums += first;
    run(t, {matrix.bytes + first, matrix.rows, end - first, matrix.stride}, mine);
  }
}

/// Thread t reads the t-th part of the matrix, which is in the memory nearest to it.
void split_rows(const Runner& run, uint64_t threads, const ByteMatrix& matrix,
                const ProductVectors& vectors) {
  const uint64_t columns = matrix.columns;
  const uint64_t units = units_of(columns, kColumnUnit);
  const Scratch partial(threads, vectors.count * columns);
#pragma omp parallel
  {
#pragma omp for schedule(static)
    for (uint64_t t = 0; t < threads; ++t) {
      const uint64_t first = matrix.rows * t / threads;
      const uint64_t rows = matrix.rows * (t + 1) / threads - first;
      std::fill_n(partial.of(t), vectors.count * columns, 0);
      run(t, {matrix.bytes + first * matrix.stride, rows, columns, matrix.stride},
          {vectors.factors + first, vectors.factor_stride, partial.of(t), columns, vectors.count});
    }
#pragma omp for schedule(static)
    for (uint64_t piece = 0; piece < vectors.count * units; ++piece) {
      const uint64_t q = piece / units;
      const uint64_t first = piece % units * kColumnUnit;
      const uint64_t end = std::min(first + kColumnUnit, columns);
      uint32_t* sums = vectors.sums + q * vectors.sum_stride;
      for (uint64_t t = 0; t < threads; ++t) {
        const uint32_t* terms = partial.of(t) + q * columns;
        for (uint64_t c = first; c < end; ++c) sums[c] += terms[c];
      }
    }
  }
}

}  // namespace

std::span<const ByteProductVariant> byte_product_variants() {
  static const std::array variants{
#ifdef __x86_64__
      kByteProductVnni,
      kByteProductAvx512f,
      kByteProductAvx2,
#endif
      kByteProductPortable,
  };
  return variants;
}

void byte_product(const ByteMatrix& matrix, const ProductVectors& vectors,
                  const ByteProductVariant& variant) {
  if (vectors.count == 0) return;
  const auto threads = static_cast<uint64_t>(omp_get_max_threads());
  const bool packs = vectors.count >= variant.packed_from;
  const Runner run{packs ? variant.packed : variant.direct,
                   {threads, byte_product_scratch_words(vectors.count)}};
  if (threads == 1 || (packs && matrix.columns >= threads * kColumnUnit)) {
    split_columns(run, threads, matrix, vectors);
  } else {
    split_rows(run, threads, matrix, vectors);
  }
}

}  // namespace octopir::kernels
