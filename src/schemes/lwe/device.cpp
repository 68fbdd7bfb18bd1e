#include "schemes/lwe/device.hpp"

#include "kernels/byte_product/gpu.hpp"

namespace octopir::lwe {
namespace {

constexpr u64 kReadBackBytes = 16 * kMiB;

class SetupOnHost : public DeviceEvaluation, public HasLaterStages, public HasCustomExchange {
 public:
  SetupOnHost(Device& device, u64 columns, std::unique_ptr<Evaluation> setup)
      : device_(device), columns_(columns), setup_(std::move(setup)) {}

  void scan(const DeviceTile& tile) override {
    const u64 step = ceil_div(kReadBackBytes, tile.pitch);
    Bytes bytes;
    for (u64 first = tile.rows.begin; first < tile.rows.end; first += step) {
      const Range rows = tile.rows.overlap({first, first + step});
      bytes.resize(rows.size() * tile.pitch);
      device_.work().download(bytes.data(), tile.bytes + (first - tile.rows.begin) * tile.pitch,
                              bytes.size());
      for (u64 r = 1; tile.pitch > columns_ && r < rows.size(); ++r) {
        std::memmove(&bytes[r * columns_], &bytes[r * tile.pitch], columns_);
      }
      setup_->scan({rows, ByteView(bytes).first(rows.size() * columns_)});
    }
  }

  DeviceBuffer<u8> finish_scan() override { return to_device(device_, setup_->finish_scan()); }

  Parts evaluate(u64 stage, Range rows, const Parts& inputs) override {
    return as<HasLaterStages>(*setup_).evaluate(stage, rows, inputs);
  }

  void combine(u64 stage, u64 query, ByteView from, ByteSpan into) const override {
    as<const HasCustomExchange>(*setup_).combine(stage, query, from, into);
  }

 private:
  Device& device_;
  u64 columns_;
  std::unique_ptr<Evaluation> setup_;
};

}  // namespace

DeviceScan::DeviceScan(Device& device, const Vectors& vectors)
    : device_(device),
      vectors_(vectors),
      sums_(device, vectors.count() * vectors.padded_columns(), "the batch's sums") {
  sums_.zero();
}

void DeviceScan::scan(const DeviceTile& tile) {
  kernels::cuda::ByteProduct(device_, vectors_.gather(tile.rows), vectors_.count())
      .add({tile.bytes, tile.rows.size(), vectors_.grid.columns, tile.pitch}, sums_.data(),
           vectors_.padded_columns());
}

DeviceBuffer<u8> DeviceScan::finish_scan() {
  std::vector<u32> sums = sums_.download();
  const u64 columns = vectors_.grid.columns;
  for (u64 v = 1; v < vectors_.count(); ++v) {
    std::memmove(&sums[v * columns], &sums[v * vectors_.padded_columns()], 4 * columns);
  }
  return to_device(device_, vectors_.parts_of(sums));
}

void TensorServer::check(Device& device) const {
  device.require(kernels::cuda::check_byte_product);
}

std::unique_ptr<DeviceEvaluation> TensorServer::begin_setup(Device& device, Range rows) const {
  return std::make_unique<SetupOnHost>(device, grid_.columns,
                                       as<const HasSetup>(*on_host_).begin_setup(rows));
}

std::string TensorServer::kernel(u64 batch) const {
  return kernels::cuda::byte_product_name(batch * grid_.pieces);
}

}  // namespace octopir::lwe
