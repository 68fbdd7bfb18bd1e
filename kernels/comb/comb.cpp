#include "kernels/comb/comb.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include "kernels/comb/tables.hpp"

namespace octopir::kernels {
namespace {

using namespace tables;

constexpr std::size_t kStepBytes = 8;  ///< of each span, turned into indices at one time

/// One call of comb(). Its member functions are collective: every thread of the team calls them,
/// each with a bundle of its own.
class Comb {
 public:
  Comb(const Ring& ring, const Exponents& exponents, const CombShape& shape)
      : ring_(ring),
        exponents_(exponents),
        shape_(shape),
        lanes_(ring.kernel->lanes),
        base_teeth_(ceil_div(exponents.longest_bytes(), shape.span_bytes)),
        jobs_(exponents.rows.size() * shape.slices),
        tables_(ring, shape.width, shape.pass_bases * base_teeth_),
        partials_(allocate_limbs(jobs_ * ring.words)) {}

  void run(const Limb* bases, Limb* products) const {
    Bundle bundle(ring_);
#pragma omp for
    for (std::size_t job = 0; job < jobs_; ++job) std::copy_n(ring_.one, ring_.words, partial(job));

    const std::size_t count = base_teeth_ == 0 ? 0 : exponents_.offsets.size();
    for (std::size_t first = 0; first < count; first += shape_.pass_bases) {
      const Pass pass{first, std::min(shape_.pass_bases, count - first)};
      grow_teeth(pass, bases, bundle);
      tables_.fill(pass.bases * base_teeth_, bundle);
#pragma omp for schedule(dynamic)
      for (std::size_t job = 0; job < jobs_; job += lanes_) walk(pass, job, bundle);
    }

    const std::size_t rows = exponents_.rows.size();
    for (std::size_t slices = shape_.slices; slices > 1; slices -= slices / 2) {
      const std::size_t offset = (slices - slices / 2) * rows;
      multiply_all(slices / 2 * rows, lanes_, bundle, [&](std::size_t job) {
        return Product{partial(job), partial(job + offset), partial(job)};
      });
    }
#pragma omp for nowait
    for (std::size_t row = 0; row < rows; ++row)
      std::copy_n(partial(row), ring_.words, products + row * ring_.words);
  }

 private:
  /// The bases whose tables are in memory.
  struct Pass {
    std::size_t first;
    std::size_t bases;
  };

  /// A job is one slice of one product, and has one lane. The jobs of a slice are consecutive.
  Limb* partial(std::size_t job) const { return partials_.get() + job * ring_.words; }

  /// Squares each base along its exponent.
  void grow_teeth(Pass pass, const Limb* bases, Bundle& bundle) const {
#pragma omp for schedule(dynamic)
    for (std::size_t first = 0; first < pass.bases; first += lanes_) {
      const std::size_t count = std::min(lanes_, pass.bases - first);
      bundle.load(bases + (pass.first + first) * ring_.words, count);
      for (std::size_t span = 0; span < base_teeth_; ++span) {
        if (span > 0) bundle.square(8 * shape_.span_bytes);
        LaneTargets teeth{};
        for (std::size_t lane = 0; lane < lanes_; ++lane) {
          const std::size_t tooth = (first + std::min(lane, count - 1)) * base_teeth_ + span;
          teeth[lane] = tables_.tooth(tooth);
        }
        bundle.store(teeth);
      }
    }
  }

  /// The indices into `table` for the 64 bits from byte `at` of each span, as transpose_bits
  /// leaves them. They are 0 beyond the teeth, the span or the exponent.
  IndexWords indices_of(Pass pass, const ExponentRow& row, std::size_t table,
                        std::size_t at) const {
    IndexWords words{};
    for (std::size_t i = 0; i < shape_.width; ++i) {
      const std::size_t tooth = table * shape_.width + i;
      const std::size_t base = tooth / base_teeth_;
      const std::size_t span = tooth % base_teeth_ * shape_.span_bytes;
      const std::size_t end = std::min(span + shape_.span_bytes, row.bytes);
      if (base >= pass.bases || span + at >= end) continue;
      std::memcpy(&words[i], row.first + exponents_.offsets[pass.first + base] + span + at,
                  std::min(kStepBytes, end - span - at));
    }
    transpose_bits(words);
    return words;
  }

  /// Horner's rule along the spans, for one bundle of jobs. This is where the time goes.
  void walk(Pass pass, std::size_t first_job, Bundle& bundle) const {
    const std::size_t tables =
        ceil_div(ceil_div(pass.bases * base_teeth_, shape_.width), shape_.slices);
    std::array<const ExponentRow*, kMaxLanes> rows{};
    std::array<std::size_t, kMaxLanes> first_table{};
    LaneSources sources{};
    LaneTargets targets{};
    for (std::size_t lane = 0; lane < lanes_; ++lane) {
      const std::size_t job = std::min(first_job + lane, jobs_ - 1);
      rows[lane] = &exponents_.rows[job % exponents_.rows.size()];
      first_table[lane] = job / exponents_.rows.size() * tables;
      sources[lane] = targets[lane] = partial(job);
    }

    Horner horner(ring_, bundle);
    std::vector<IndexWords> indices(tables * lanes_);
    for (std::size_t step = ceil_div(shape_.span_bytes, kStepBytes); step-- > 0;) {
      for (std::size_t i = 0; i < indices.size(); ++i) {
        const std::size_t lane = i % lanes_;
        indices[i] =
            indices_of(pass, *rows[lane], first_table[lane] + i / lanes_, step * kStepBytes);
      }
      for (std::size_t bit = 8 * kStepBytes; bit-- > 0;) {
        horner.square();
        for (std::size_t table = 0; table < tables; ++table) {
          LaneSources factors{};
          std::size_t any = 0;
          for (std::size_t lane = 0; lane < lanes_; ++lane) {
            const std::size_t index = index_of(indices[table * lanes_ + lane], bit);
            factors[lane] = tables_.product(first_table[lane] + table, index);
            any |= index;
          }
          if (any != 0) horner.multiply(factors);
        }
      }
    }
    horner.multiply(sources);
    horner.finish();
    bundle.store(targets);
  }

  const Ring& ring_;
  const Exponents& exponents_;
  CombShape shape_;
  std::size_t lanes_;
  std::size_t base_teeth_;
  std::size_t jobs_;
  Tables tables_;
  Limbs partials_;
};

}  // namespace

void comb(const Ring& ring, const Limb* bases, const Exponents& exponents, const CombShape& shape,
          Limb* products) {
  const Comb work(ring, exponents, shape);
#pragma omp parallel
  work.run(bases, products);
}

}  // namespace octopir::kernels
