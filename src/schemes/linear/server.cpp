#include "schemes/linear/server.hpp"

namespace octopir::linear {
namespace {

class FactorServer : public Server {
 public:
  explicit FactorServer(const Matrix& matrix) : matrix_(matrix) {}

  std::unique_ptr<Evaluation> begin(std::span<const Query> batch, Range rows) const override {
    return std::make_unique<Sums>(matrix_, batch, rows);
  }

  std::string kernel(u64 batch) const override {
    return std::string(kernels::scan_variant(matrix_.field, batch).name);
  }

 private:
  Matrix matrix_;
};

}  // namespace

Sums::Sums(const Matrix& matrix, std::span<const Query> batch, Range rows)
    : batch_(batch),
      scan_(kernels::scan_variant(matrix.field, batch.size()), batch.size(), matrix.row_bytes(),
            rows.size()) {}

void Sums::scan(const Tile& tile) {
  std::vector<const u8*> factors;
  factors.reserve(batch_.size());
  for (const Query& query : batch_) factors.push_back(query.bytes.data());
  add(tile, factors, tile.rows.begin);
}

std::unique_ptr<const Server> make_server(const Profile& profile) {
  return std::make_unique<FactorServer>(geometry_of<Matrix>(profile));
}

}  // namespace octopir::linear
