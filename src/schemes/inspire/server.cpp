#include "schemes/inspire/server.hpp"

#include "base/parallel.hpp"
#include "kernels/byte_product/gpu.hpp"
#include "schemes/inspire/inspire.hpp"
#include "schemes/inspire/packer.hpp"
#include "schemes/lwe/server.hpp"

namespace octopir::inspire {
namespace {

void expect_prepared(const Packer& packer, Range rings) {
  if (packer.rings() != rings.size()) throw std::logic_error("these rings were not prepared");
}

class Setup : public lwe::HintSums {
 public:
  using HintSums::HintSums;

  /// A thread takes a ring, or all threads the only one.
  Parts evaluate(u64 /*stage*/, Range rings, const Parts& hint) override {
    const u64 words = ring().dimension() * ring().dimension();
    const u64 bytes = PreparedRing{ring().dimension()}.bytes();
    Parts prepared(1);
    prepared[0].resize(rings.size() * bytes);
    parallel_for(rings.size(), [&](u64 r) {
      prepare(ring(), lwe::words_in(hint[0]).subspan(r * words, words),
              ByteSpan(prepared[0]).subspan(r * bytes, bytes));
    });
    return prepared;
  }
};

class Answer : public lwe::Scan {
 public:
  using Scan::Scan;

  void use_prepared(ByteView prepared) override { prepared_ = prepared; }

  Parts evaluate(u64 /*stage*/, Range rings, const Parts& sums) override {
    if (rings.empty()) return Parts(sums.size());
    const Packer packer(vectors(), prepared_);
    expect_prepared(packer, rings);
    std::vector<u32> products(rings.size() * packer.ring_words());
    for (u64 r = 0; r < rings.size(); ++r) {
      const auto matrix = packer.shape().matrix(&prepared_[r * packer.shape().bytes()]);
      kernels::byte_product(
          matrix, {packer.factors().data(), matrix.rows, &products[r * packer.ring_words()],
                   matrix.columns, vectors().count()});
    }
    return packer.finish(sums, products);
  }

 private:
  ByteView prepared_;
};

class DeviceAnswer : public lwe::DeviceScan {
 public:
  using DeviceScan::DeviceScan;

  void use_prepared(ByteView on_host, const u8* on_device) override {
    prepared_ = on_host;
    resident_ = on_device;
  }

  Parts evaluate(u64 /*stage*/, Range rings, const Parts& sums) override {
    if (rings.empty()) return Parts(sums.size());
    const Packer packer(vectors(), prepared_);
    expect_prepared(packer, rings);
    const PreparedRing& shape = packer.shape();
    const kernels::cuda::ByteProduct factors(device(), packer.factors(), vectors().count());
    DeviceBuffer<u32> products(device(), rings.size() * packer.ring_words(), "the packing's sums");
    products.zero();
    for (u64 r = 0; r < rings.size(); ++r) {
      DeviceBuffer<u8> visiting;
      if (resident_ == nullptr) {
        visiting = {device(), prepared_.subspan(r * shape.bytes(), shape.matrix_bytes()),
                    "a packing matrix"};
      }
      const auto matrix =
          shape.matrix(resident_ == nullptr ? visiting.data() : resident_ + r * shape.bytes());
      factors.add(matrix, products.data() + r * packer.ring_words(), matrix.columns);
    }
    return packer.finish(sums, products.download());
  }

 private:
  ByteView prepared_;
  const u8* resident_ = nullptr;
};

}  // namespace

std::unique_ptr<Server> make_server(const lwe::Layout& layout) {
  return std::make_unique<lwe::ServerOf<Answer, Setup>>(layout, kTerms);
}

std::shared_ptr<const DeviceServer> make_device_server(const lwe::Layout& layout) {
  return std::make_shared<lwe::DeviceServerOf<DeviceAnswer>>(layout, kTerms, make_server(layout));
}

}  // namespace octopir::inspire
