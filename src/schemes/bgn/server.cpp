// Every X_i is paired with every Y_j once. Those pairings are the bases of the comb, and the cells'
// digits are its exponents.
#include "schemes/bgn/server.hpp"

#include <deque>

#include "base/parallel.hpp"
#include "schemes/bgn/cube.hpp"
#include "schemes/bgn/server/pairing.hpp"
#include "schemes/bgn/torus.hpp"
#include "schemes/bigint/factoring.hpp"

namespace octopir::bgn {
namespace {

/// Rows whose lines are in memory together, at most. Each takes 11 MB at 3072 bits.
constexpr u64 kMaxWindowRows = 16;

/// Digits of a cell in one call of the comb.
constexpr u64 kSlabDigits = 8192;

/// Elements that share an inversion on their way into a message.
constexpr u64 kRun = 64;

/// A query that is known to be well formed, as far as one rank's rows go.
struct CheckedQuery {
  CheckedQuery(const Cube& cube, ByteView query, Range rows)
      : order(
            bigint::read_modulus(query, cube.key_bytes() + cube.query_bytes(), cube.modulus_bytes)),
        field(prime_of(query.subspan(cube.modulus_bytes, kCofactorBytes))),
        xs(cube.rows + cube.columns) {
    const u64 bytes = cube.element_bytes();
    parallel_for(xs.size(), [&](u64 i) {
      xs[i] = bigint::integer_of(query.subspan(cube.key_bytes() + i * bytes, bytes));
      if (!on_curve(field, xs[i]))
        fail(Status::bad_input, "the query has a point that is not on its curve");
    });
    // Miller's loop needs this of the rows only.
    const auto own = std::span(xs).subspan(rows.begin, rows.size());
    if (multiples(field, own, order) != Integers(own.size(), field.p()))
      fail(Status::bad_input, "the query has a point whose order does not divide N");
  }

  Integer prime_of(ByteView cofactor) const {
    Integer p = bigint::integer_of(cofactor) * order - 1;
    if (p % 4 != 3 || mpz_probab_prime_p(p.get_mpz_t(), 1) == 0)
      fail(Status::bad_input, "the query's key does not give a prime that is 3 modulo 4");
    return p;
  }

  Integer order;
  Field field;
  Integers xs;  ///< of the rows' points, then of the columns'
};

/// One query's products so far.
class DigitProducts {
 public:
  DigitProducts(const Cube& cube, const CheckedQuery& query, Range rows)
      : cube_(cube), query_(query), ring_(query.field), rows_(rows) {
    products_.reserve((cube.cell_digits() + 1) * ring_.words);
    for (u64 k = 0; k <= cube.cell_digits(); ++k)
      products_.insert(products_.end(), ring_.one, ring_.one + ring_.words);
  }

  void scan(const Tile& tile) {
    for (u64 row = tile.rows.begin; row < tile.rows.end;) {
      if (!window_.contains(row)) pair_from(row);
      const Range some = window_.overlap(tile.rows);
      multiply(&pairings_[(row - window_.begin) * cube_.columns * ring_.words],
               some.size() * cube_.columns,
               &tile.bytes[(row - tile.rows.begin) * cube_.columns * cube_.cell_bytes()]);
      row = some.end;
    }
    if (tile.rows.end == rows_.end) pairings_ = std::vector<Limb>();
  }

  Bytes finish() {
    const std::vector<Limb> products = std::move(products_);
    const u64 bytes = cube_.element_bytes();
    Bytes reply(cube_.reply_bytes());
    const Range all{0, cube_.cell_digits() + 1};
    const u64 runs = ceil_div(all.size(), kRun);
    parallel_for(runs, [&](u64 run) {
      const Range some = all.part(run, runs);
      const auto limbs =
          std::span(products).subspan(some.begin * ring_.words, some.size() * ring_.words);
      write_elements(query_.field, ring_.leave(limbs),
                     ByteSpan(reply).subspan(some.begin * bytes, some.size() * bytes));
    });
    return reply;
  }

 private:
  /// Pairings do not depend on the data, so they can fill the lanes however small the tiles are.
  void pair_from(u64 row) {
    const Field& field = query_.field;
    const std::span xs(query_.xs);
    if (!pairing_) pairing_.emplace(field, query_.order, points_at(field, xs.subspan(cube_.rows)));
    const u64 most = std::min(field.lanes() * omp_get_max_threads(), kMaxWindowRows);
    window_ = rows_.overlap({row, row + most});
    pairings_ = (*pairing_)(points_at(field, xs.subspan(row, window_.size())));
  }

  void multiply(const Limb* bases, u64 cells, const u8* data) {
    const bigint::Items& items = cube_.items;
    std::vector<std::size_t> offsets;
    for (u64 cell = 0; cell < cells; ++cell) offsets.push_back(cell * cube_.cell_bytes());
    const u64 slabs = ceil_div(cube_.cell_digits(), kSlabDigits);
    for (u64 slab = 0; slab < slabs; ++slab) {
      const Range some = Range{0, cube_.cell_digits()}.part(slab, slabs);
      std::vector<kernels::ExponentRow> digits;
      for (u64 k = some.begin; k < some.end; ++k) {
        const Range chunk = items.chunk(k % items.chunks);
        digits.push_back({data + k / items.chunks * items.bytes + chunk.begin, chunk.size()});
      }
      multiply_by_powers(bases, {digits, offsets}, some.begin);
    }

    const u8 one = 1;
    const kernels::ExponentRow ones{&one, 1};
    std::ranges::fill(offsets, 0);
    multiply_by_powers(bases, {{&ones, 1}, offsets}, cube_.cell_digits());
  }

  /// Into the products from the `first`.
  void multiply_by_powers(const Limb* bases, const kernels::Exponents& exponents, u64 first) {
    const u64 count = exponents.rows.size();
    std::vector<Limb> factors(count * ring_.words);
    comb(ring_, bases, exponents, plan_comb(ring_, exponents, omp_get_max_threads()),
         factors.data());
    parallel_for(ceil_div(count, query_.field.lanes()), [&](u64 bundle) {
      const Range some = lanes_of(query_.field, bundle, count);
      Limb* const products = &products_[(first + some.begin) * ring_.words];
      kernels::Bundle product(ring_);
      kernels::Bundle factor(ring_);
      product.load(products, some.size());
      factor.load(&factors[some.begin * ring_.words], some.size());
      product.multiply(factor);
      product.store(products, some.size());
    });
  }

  const Cube& cube_;
  const CheckedQuery& query_;
  ComplexRing ring_;
  Range rows_;
  std::optional<Pairing> pairing_;
  Range window_;  ///< the rows of `pairings_`
  std::vector<Limb> pairings_;
  std::vector<Limb> products_;
};

class CubeEvaluation final : public Evaluation, public HasCustomExchange {
 public:
  CubeEvaluation(const Cube& cube, std::span<const Query> batch, Range rows) : cube_(cube) {
    for (const Query& query : batch) queries_.emplace_back(cube, query.bytes, rows);
    for (const CheckedQuery& query : queries_) products_.emplace_back(cube, query, rows);
  }

  void scan(const Tile& tile) override {
    for (DigitProducts& products : products_) products.scan(tile);
  }

  Parts finish_scan() override {
    Parts parts;
    for (DigitProducts& products : products_) parts.push_back(products.finish());
    return parts;
  }

  void combine(u64 /*stage*/, u64 query, ByteView from, ByteSpan into) const override {
    const Field& field = queries_[query].field;
    const ComplexField complex{field.p()};
    const u64 bytes = cube_.element_bytes();
    for (u64 first = 0; first < into.size(); first += kRun * bytes) {
      const Range some{first, std::min(first + kRun * bytes, into.size())};
      std::vector<Complex> products;
      for (u64 at = some.begin; at < some.end; at += bytes) {
        products.push_back(complex.product(read_element(field, from.subspan(at, bytes)),
                                           read_element(field, into.subspan(at, bytes))));
      }
      write_elements(field, products, into.subspan(some.begin, some.size()));
    }
  }

 private:
  const Cube& cube_;
  std::deque<CheckedQuery> queries_;
  std::deque<DigitProducts> products_;
};

class CubeServer final : public Server {
 public:
  explicit CubeServer(const Cube& cube) : cube_(cube) {}

  std::unique_ptr<Evaluation> begin(std::span<const Query> batch, Range rows) const override {
    return std::make_unique<CubeEvaluation>(cube_, batch, rows);
  }

  std::string kernel(u64 /*batch*/) const override { return bigint::kernel_name(); }

 private:
  Cube cube_;
};

}  // namespace

std::unique_ptr<const Server> make_server(const Profile& profile) {
  return std::make_unique<CubeServer>(geometry_of<Cube>(profile));
}

}  // namespace octopir::bgn
