#include "schemes/batch_code/server.hpp"

#include "schemes/batch_code/server/dealer.hpp"

namespace octopir::batch_code {
namespace {

class BucketSums : public Evaluation {
 public:
  BucketSums(Code code, std::span<const Query> batch, Range rows)
      : code_(std::move(code)), dealers_(dealers_for(code_, batch, rows)), sums_(batch.size()) {
    for (Bytes& sums : sums_) sums.resize(code_.buckets() * code_.cell_bytes());
  }

  void scan(const Tile& tile) override {
    for (u64 q = 0; q < dealers_.size(); ++q) {
      dealers_[q].deal(tile.rows, tile.bytes.data(), code_.cells_per_row * code_.cell_bytes(),
                       [&](const auto& piece) { kernels::add_to_buckets(piece, sums_[q]); });
    }
  }

  Parts finish_scan() override { return std::move(sums_); }

 private:
  Code code_;
  std::vector<Dealer> dealers_;
  Parts sums_;
};

class CodedServer : public Server {
 public:
  explicit CodedServer(Code code) : code_(std::move(code)) {}

  std::unique_ptr<Evaluation> begin(std::span<const Query> batch, Range rows) const override {
    return std::make_unique<BucketSums>(code_, batch, rows);
  }

  std::string kernel(u64 /*batch*/) const override {
    return fmt::format("buckets + {}", kernels::scan_variant(code_.cells.field, 1).name);
  }

 private:
  Code code_;
};

}  // namespace

std::unique_ptr<const Server> make_server(const Profile& profile) {
  return std::make_unique<CodedServer>(geometry_of<Code>(profile));
}

}  // namespace octopir::batch_code
