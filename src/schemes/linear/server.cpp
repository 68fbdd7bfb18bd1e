#include "schemes/linear/server.hpp"

namespace octopir::linear {
namespace {

class FactorServer : public Server, public HasShares {
 public:
  explicit FactorServer(const Matrix& matrix) : matrix_(matrix) {}

  std::unique_ptr<Evaluation> begin(std::span<const Query> batch, Range rows) const override {
    return std::make_unique<Sums>(matrix_, batch, rows);
  }

  std::unique_ptr<Evaluation> begin_share(std::span<const Query> batch,
                                          const Share& share) const override {
    const u64 rows_in_byte = matrix_.field == kernels::Field::gf2 ? 8 : 1;
    return std::make_unique<Sums>(matrix_, batch, share.rows,
                                  share.rows.begin / rows_in_byte * rows_in_byte);
  }

  std::string kernel(u64 batch) const override {
    return std::string(kernels::scan_variant(matrix_.field, batch).name);
  }

 private:
  Matrix matrix_;
};

}  // namespace

Sums::Sums(const Matrix& matrix, std::span<const Query> batch, Range rows, u64 first_row)
    : batch_(batch),
      first_row_(first_row),
      scan_(kernels::scan_variant(matrix.field, batch.size()), batch.size(), matrix.row_bytes(),
            rows.size()) {}

void Sums::scan(const Tile& tile) {
  std::vector<const u8*> factors;
  factors.reserve(batch_.size());
  for (const Query& query : batch_) factors.push_back(query.bytes.data());
  add(tile, factors, tile.rows.begin - first_row_);
}

std::unique_ptr<const Server> make_server(const Profile& profile) {
  return std::make_unique<FactorServer>(geometry_of<Matrix>(profile));
}

}  // namespace octopir::linear
