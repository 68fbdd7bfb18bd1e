#include "schemes/dj/server.hpp"

#include "schemes/dj/server/evaluation.hpp"

namespace octopir::dj {
namespace {

class TreeServer final : public Server, public HasShares {
 public:
  explicit TreeServer(Tree tree) : tree_(std::move(tree)) {}

  std::unique_ptr<Evaluation> begin(std::span<const Query> batch, Range rows) const override {
    return std::make_unique<TreeEvaluation>(tree_, batch, rows);
  }

  std::unique_ptr<Evaluation> begin_share(std::span<const Query> batch,
                                          const Share& share) const override {
    return std::make_unique<TreeEvaluation>(tree_, batch, share.rows, share.rows);
  }

  std::string kernel(u64 /*batch*/) const override {
    return tree_.method == Method::tuned ? bigint::kernel_name() : "gmp_powm";
  }

 private:
  Tree tree_;
};

}  // namespace

std::unique_ptr<const Server> make_server(const Profile& profile) {
  return std::make_unique<TreeServer>(geometry_of<Tree>(profile));
}

}  // namespace octopir::dj
