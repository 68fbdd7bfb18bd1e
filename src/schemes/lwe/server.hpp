// A scheme's server, from its evaluations. Any bytes are a valid query.
#pragma once

#include "kernels/byte_product/byte_product.hpp"
#include "schemes/lwe/server/hint.hpp"
#include "schemes/lwe/server/scan.hpp"

namespace octopir::lwe {

/// `Answer` is a Scan, and `Setup` a HintSums.
template <class Answer, class Setup>
class ServerOf : public Server, public HasSetup, public HasShares, public HasSetupShares {
 public:
  ServerOf(const Grid& grid, const Footprint& footprint) : grid_(grid), footprint_(footprint) {}

  std::unique_ptr<Evaluation> begin(std::span<const Query> batch, Range rows) const override {
    return std::make_unique<Answer>(Vectors{grid_, footprint_, batch}, rows);
  }

  std::unique_ptr<Evaluation> begin_setup(Range rows) const override {
    return begin_setup_share({rows, {0, grid_.columns}});
  }

  std::unique_ptr<Evaluation> begin_share(std::span<const Query> batch,
                                          const Share& share) const override {
    return std::make_unique<Answer>(Vectors{grid_, footprint_, batch, share}, share.rows);
  }

  std::unique_ptr<Evaluation> begin_setup_share(const Share& share) const override {
    return std::make_unique<Setup>(grid_, footprint_, share);
  }

  std::string kernel(u64 /*batch*/) const override {
    return std::string(kernels::byte_product_variant().name);
  }

 private:
  Grid grid_;
  Footprint footprint_;
};

}  // namespace octopir::lwe
