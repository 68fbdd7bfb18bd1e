#include "schemes/dpf/server.hpp"

#include "schemes/dpf/server/bits.hpp"
#include "schemes/linear/server.hpp"

namespace octopir::dpf {
namespace {

using kernels::Field;
using kernels::kDpfLeafBits;
using linear::Matrix;

class DpfSums : public linear::Sums {
 public:
  DpfSums(const Matrix& matrix, std::span<const Query> batch, Range rows)
      : Sums(matrix, batch, rows), bits_(batch) {}

  void scan(const Tile& tile) override {
    add(tile, bits_.expand(tile.rows), tile.rows.begin % kDpfLeafBits);
  }

 private:
  Bits bits_;
};

class DpfServer : public Server {
 public:
  explicit DpfServer(const Matrix& matrix) : matrix_(matrix) {}

  std::unique_ptr<Evaluation> begin(std::span<const Query> batch, Range rows) const override {
    return std::make_unique<DpfSums>(matrix_, batch, rows);
  }

  std::string kernel(u64 batch) const override {
    return fmt::format("{} + {}", best_of(kernels::dpf_variants()).name,
                       kernels::scan_variant(Field::gf2, batch).name);
  }

 private:
  Matrix matrix_;
};

}  // namespace

std::unique_ptr<const Server> make_server(const Profile& profile) {
  return std::make_unique<DpfServer>(geometry_of<Matrix>(profile));
}

}  // namespace octopir::dpf
