// At (-x, iy), a line with slope s is sx + c + iy, for some c. Divided by y it is t + i, where
//
//   t = su + cv = (s + v)(c + u) - sc - uv.
//
// Only s, c and sc depend on the row, and only u, v and uv on the column. So t takes one product,
// and multiplying by t + i two more: with the square, 6 for each bit of N.
#include "schemes/bgn/server/pairing.hpp"

#include <utility>

#include "base/error.hpp"
#include "base/parallel.hpp"

namespace octopir::bgn {
namespace {

/// The line of one step, while the point's new z still divides it.
struct Chord {
  Lanes slope;      ///< s z
  Lanes intercept;  ///< c z^3
  Lanes growth;     ///< z, over the z before it
};

/// The point (x / z^2, y / z^3). Each line also passes through the negative of its step's result,
/// so c is s times the result's x, plus its y.
struct Jacobian {
  Lanes x;
  Lanes y;
  Lanes z;

  Chord doubled() {
    const Lanes xx = square(x);
    Lanes slope = twice(xx) + xx + square(square(z));
    Lanes growth = twice(y);
    const Lanes gg = square(growth);
    const Lanes scaled_x = x * gg;
    const Lanes scaled_y = twice(square(twice(square(y))));
    return finish(std::move(slope), std::move(growth), scaled_x, scaled_y, twice(scaled_x));
  }

  Chord add(const Lanes& other_x, const Lanes& other_y) {
    const Lanes zz = square(z);
    Lanes growth = other_x * zz - x;
    Lanes slope = other_y * zz * z - y;
    const Lanes gg = square(growth);
    const Lanes ggg = gg * growth;
    const Lanes scaled_x = x * gg;
    return finish(std::move(slope), std::move(growth), scaled_x, y * ggg, twice(scaled_x) + ggg);
  }

  /// Given the point over its new z, and the sum of the x at which the line is known to cross.
  Chord finish(Lanes slope, Lanes growth, const Lanes& scaled_x, const Lanes& scaled_y,
               const Lanes& crossings) {
    Lanes intercept = slope * scaled_x - scaled_y;
    x = square(slope) - crossings;
    y = intercept - slope * x;
    z = z * growth;
    return {std::move(slope), std::move(intercept), std::move(growth)};
  }
};

}  // namespace

Pairing::Pairing(const Field& field, const Integer& order, std::span<const Point> columns)
    : field_(field) {
  // Digit k of the non-adjacent form is bit k + 1 of 3N less that of N. The last addition reaches
  // infinity, by a vertical line.
  const Integer triple = 3 * order;
  for (u64 bit = bigint::bit_length(triple) - 2; bit > 0; --bit) {
    steps_.push_back(Step::twice);
    const int digit = mpz_tstbit(triple.get_mpz_t(), bit) - mpz_tstbit(order.get_mpz_t(), bit);
    if (digit != 0 && bit > 1) steps_.push_back(digit > 0 ? Step::plus : Step::minus);
  }
  for (const Point& column : columns) vs_.push_back(column.y);
  field.invert(vs_);
  for (u64 j = 0; j < columns.size(); ++j) us_.emplace_back(columns[j].x * vs_[j] % field.p());
}

std::vector<Limb> Pairing::operator()(std::span<const Point> rows) const {
  const kernels::Limbs lines = kernels::allocate_limbs(rows.size() * row_words());
  parallel_for(ceil_div(rows.size(), field_.lanes()), [&](u64 bundle) {
    const Range some = lanes_of(field_, bundle, rows.size());
    draw_lines(rows.subspan(some.begin, some.size()), lines.get() + some.begin * row_words());
  });

  const u64 words = 2 * field_.ring().words;
  const u64 bundles = ceil_div(us_.size(), field_.lanes());
  std::vector<Limb> values(rows.size() * us_.size() * words);
  parallel_for(rows.size() * bundles, [&](u64 task) {
    const u64 row = task / bundles;
    const Range some = lanes_of(field_, task % bundles, us_.size());
    evaluate(lines.get() + row * row_words(), some,
             &values[(row * us_.size() + some.begin) * words]);
  });
  return values;
}

/// A row to each lane. One inversion serves the whole loop, as each z divides the next.
void Pairing::draw_lines(std::span<const Point> rows, Limb* lines) const {
  Workspace workspace(field_);
  Integers xs;
  Integers ys;
  for (const Point& row : rows) {
    xs.push_back(row.x);
    ys.push_back(row.y);
  }
  const Lanes x = workspace.of(xs);
  const Lanes y = workspace.of(ys);
  const Lanes minus_y = workspace.constant(0) - y;
  Jacobian point{x.copy(), y.copy(), workspace.constant(1)};
  std::vector<Chord> chords;
  for (const Step step : steps_) {
    chords.push_back(step == Step::twice ? point.doubled()
                                         : point.add(x, step == Step::plus ? y : minus_y));
  }

  Integers inverses = point.z.values(rows.size());
  field_.invert(inverses);
  if (inverses[0] == 0) fail(Status::bad_input, "the query has a point of small order");
  Lanes inverse = workspace.of(inverses);
  const u64 words = field_.ring().words;
  for (u64 k = chords.size(); k-- > 0;) {
    const Lanes slope = chords[k].slope * inverse;
    const Lanes intercept = chords[k].intercept * (square(inverse) * inverse);
    slope.store(lines + 3 * k * words, row_words(), rows.size());
    intercept.store(lines + (3 * k + 1) * words, row_words(), rows.size());
    (slope * intercept).store(lines + (3 * k + 2) * words, row_words(), rows.size());
    inverse = inverse * chords[k].growth;
  }
}

/// A column to each lane. This is where the time goes.
void Pairing::evaluate(const Limb* lines, Range columns, Limb* values) const {
  Workspace workspace(field_);
  const u64 words = field_.ring().words;
  const Lanes u = workspace.of(std::span(us_).subspan(columns.begin, columns.size()));
  const Lanes v = workspace.of(std::span(vs_).subspan(columns.begin, columns.size()));
  const Lanes uv = u * v;
  Lanes re = workspace.constant(1);
  Lanes im = workspace.constant(0);
  const auto next = [&] { return workspace.broadcast(std::exchange(lines, lines + words)); };
  for (const Step step : steps_) {
    if (step == Step::twice) {
      Lanes next_re = (re + im) * (re - im);
      im = twice(re) * im;
      re = std::move(next_re);
    }
    const Lanes slope = next();
    const Lanes intercept = next();
    const Lanes t = (slope + v) * (intercept + u) - (next() + uv);
    Lanes next_re = re * t - im;
    im = im * t + re;
    re = std::move(next_re);
  }
  re.store(values, 2 * words, columns.size());
  im.store(values + words, 2 * words, columns.size());
}

}  // namespace octopir::bgn
