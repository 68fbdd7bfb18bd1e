// A scheme's servers, from its evaluations. Any bytes are a valid query.
#pragma once

#include "kernels/byte_product/byte_product.hpp"
#include "schemes/lwe/device.hpp"
#include "schemes/lwe/hint.hpp"

namespace octopir::lwe {

/// `Answer` is a Scan, and `Setup` a HintSums.
template <class Answer, class Setup>
class ServerOf : public Server {
 public:
  ServerOf(const Layout& layout, const Terms& terms) : layout_(layout), terms_(terms) {}

  std::unique_ptr<Evaluation> begin(std::span<const Query> batch, Range rows) const override {
    return std::make_unique<Answer>(Vectors{layout_, terms_, batch}, rows);
  }

  std::unique_ptr<Evaluation> begin_setup(Range rows) const override {
    return std::make_unique<Setup>(layout_, terms_, rows);
  }

  std::string kernel(u64 /*batch*/) const override {
    return std::string(kernels::byte_product_variant().name);
  }

 private:
  Layout layout_;
  Terms terms_;
};

/// `Answer` is a DeviceScan.
template <class Answer>
class DeviceServerOf : public TensorServer {
 public:
  DeviceServerOf(const Layout& layout, const Terms& terms, std::unique_ptr<const Server> on_host)
      : TensorServer(layout, std::move(on_host)), terms_(terms) {}

  std::unique_ptr<DeviceEvaluation> begin(Device& device, std::span<const Query> batch,
                                          Range /*rows*/) const override {
    return std::make_unique<Answer>(device, Vectors{layout(), terms_, batch});
  }

 private:
  Terms terms_;
};

}  // namespace octopir::lwe
