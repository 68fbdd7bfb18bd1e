// A row's answer is the product of the query's residues for the columns in which it has a 1.
#include "schemes/ko/server.hpp"

#include <deque>

#include "base/parallel.hpp"
#include "kernels/subsets/subsets.hpp"
#include "schemes/bigint/factoring.hpp"
#include "schemes/bigint/montgomery_form.hpp"
#include "schemes/ko/matrix.hpp"

namespace octopir::ko {
namespace {

using kernels::Limb;

/// Tables whose columns enter Montgomery's form at one time.
constexpr u64 kSlabTables = 512;

/// One query's products so far, which stay in the kernel's form from tile to tile.
class RowProducts {
 public:
  RowProducts(const Matrix& matrix, ByteView query)
      : matrix_(matrix),
        modulus_(bigint::read_modulus(query, (1 + matrix.columns) * matrix.modulus_bytes,
                                      matrix.modulus_bytes)),
        form_(modulus_),
        residues_(query.subspan(matrix.modulus_bytes)) {
    if (!modulus_.all_units(residues_))
      fail(Status::bad_input, "the query has a residue outside the group modulo N");
    const kernels::Ring& ring = form_.ring();
    products_.reserve(matrix.rows() * ring.words);
    for (u64 r = 0; r < matrix.rows(); ++r)
      products_.insert(products_.end(), ring.one, ring.one + ring.words);
  }

  const bigint::Modulus& modulus() const { return modulus_; }

  void scan(const Tile& tile) {
    const u64 bytes = matrix_.column_bytes();
    const u64 width = kernels::subsets_width(bytes, form_.ring().words * sizeof(Limb));
    for (u64 first = 0; first < tile.rows.size(); first += kSlabTables * width) {
      const u64 count = std::min(kSlabTables * width, tile.rows.size() - first);
      const std::vector<Limb> bases = form_.enter_all(residues_.subspan(
          (tile.rows.begin + first) * modulus_.bytes(), count * modulus_.bytes()));
      multiply_subsets(form_.ring(), bases.data(), {&tile.bytes[first * bytes], count, bytes},
                       width, products_.data());
    }
  }

  Bytes finish() {
    const std::vector<Limb> products = std::move(products_);
    const u64 bytes = modulus_.bytes();
    Bytes reply(matrix_.rows() * bytes);
    parallel_for(matrix_.rows() / form_.lanes(), [&](u64 bundle) {
      u64 row = bundle * form_.lanes();
      for (const auto& value : form_.leave(std::span(products).subspan(row * form_.ring().words)))
        bigint::write_integer(value, ByteSpan(reply).subspan(row++ * bytes, bytes));
    });
    return reply;
  }

 private:
  const Matrix& matrix_;
  bigint::Modulus modulus_;
  bigint::MontgomeryForm form_;
  ByteView residues_;
  std::vector<Limb> products_;
};

class ResidueEvaluation final : public Evaluation, public HasCustomExchange {
 public:
  ResidueEvaluation(const Matrix& matrix, std::span<const Query> batch) {
    for (const Query& query : batch) queries_.emplace_back(matrix, query.bytes);
  }

  void scan(const Tile& tile) override {
    for (RowProducts& query : queries_) query.scan(tile);
  }

  Parts finish_scan() override {
    Parts parts;
    for (RowProducts& query : queries_) parts.push_back(query.finish());
    return parts;
  }

  void combine(u64 /*stage*/, u64 query, ByteView from, ByteSpan into) const override {
    queries_[query].modulus().multiply(from, into);
  }

 private:
  std::deque<RowProducts> queries_;
};

class ResidueServer final : public Server {
 public:
  explicit ResidueServer(const Matrix& matrix) : matrix_(matrix) {}

  std::unique_ptr<Evaluation> begin(std::span<const Query> batch, Range /*rows*/) const override {
    return std::make_unique<ResidueEvaluation>(matrix_, batch);
  }

  std::string kernel(u64 /*batch*/) const override { return bigint::kernel_name(); }

 private:
  Matrix matrix_;
};

}  // namespace

std::unique_ptr<const Server> make_server(const Profile& profile) {
  return std::make_unique<ResidueServer>(geometry_of<Matrix>(profile));
}

}  // namespace octopir::ko
