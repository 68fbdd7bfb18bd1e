// Reply generation on a GPU, at every level.
#include "kernels/word_product/gpu.hpp"
#include "schemes/aguilar_gaborit/server.hpp"
#include "schemes/aguilar_gaborit/server/fold.hpp"
#include "schemes/device_server.hpp"

namespace octopir::aguilar_gaborit {
namespace {

namespace cuda = kernels::cuda;

static_assert(2 * kN == cuda::kWordProductColumns && kMaxSide <= cuda::kMostWordMatrices);

/// A batch's work on a rank's rows of one level.
class DeviceFolds {
 public:
  DeviceFolds(Device& device, const Box& box, u64 level, Range rows, std::span<const Query> batch)
      : share_(box, level, rows),
        outputs_(device, batch.size() * share_.output_bytes(), "the batch's partial replies") {
    outputs_.zero();
    if (rows.empty()) return;
    for (const Query& query : batch)
      products_.emplace_back(device, share_.matrices_of(query.bytes));
  }

  void add(u64 query, Range rows, const u8* bytes) {
    products_[query].multiply_add(share_.window_of(rows, bytes),
                                  outputs_.data() + query * share_.output_bytes());
  }

  DeviceBuffer<u8> take_outputs() { return std::move(outputs_); }

 private:
  Share share_;
  DeviceBuffer<u8> outputs_;
  std::vector<cuda::WordProduct> products_;
};

class DeviceLatticeEvaluation final : public DeviceEvaluation,
                                      public HasLaterStages,
                                      public HasCustomExchange {
 public:
  DeviceLatticeEvaluation(Device& device, const Box& box, std::span<const Query> batch, Range rows)
      : device_(device), box_(box), batch_(batch), scans_(device, box, 0, rows, batch) {}

  void scan(const DeviceTile& tile) override {
    for (u64 q = 0; q < batch_.size(); ++q) scans_.add(q, tile.rows, tile.bytes);
  }

  DeviceBuffer<u8> finish_scan() override { return scans_.take_outputs(); }

  Parts evaluate(u64 stage, Range rows, const Parts& inputs) override {
    DeviceFolds folds(device_, box_, stage, rows, batch_);
    for (u64 q = 0; !rows.empty() && q < batch_.size(); ++q) {
      const DeviceBuffer<u8> input(device_, inputs[q], "a level's items");
      folds.add(q, rows, input.data());
    }
    return to_host(folds.take_outputs(), batch_.size());
  }

  void combine(u64 /*stage*/, u64 /*query*/, ByteView from, ByteSpan into) const override {
    add_outputs(from, into);
  }

 private:
  Device& device_;
  Box box_;
  std::span<const Query> batch_;
  DeviceFolds scans_;
};

class DeviceLatticeServer final : public DeviceServer, public HasDeviceExchange {
 public:
  explicit DeviceLatticeServer(Box box) : box_(std::move(box)) {}

  void check(Device& device) const override { device.require(cuda::check_word_product); }

  void combine(Device& device, const DeviceBuffer<u8>& from,
               DeviceBuffer<u8>& into) const override {
    cuda::add_residues(device, from.data(), into.data(), into.size() / kResidueBytes);
  }

  u64 pitch(u64 row_bytes) const override { return row_bytes; }  // items straddle rows

  std::unique_ptr<DeviceEvaluation> begin(Device& device, std::span<const Query> batch,
                                          Range rows) const override {
    for (const Query& query : batch) check_residues(query.bytes);
    return std::make_unique<DeviceLatticeEvaluation>(device, box_, batch, rows);
  }

  std::string kernel(u64 /*batch*/) const override { return cuda::kWordProductName; }

 private:
  Box box_;
};

}  // namespace

std::unique_ptr<const DeviceServer> make_device_server(const Profile& profile) {
  return std::make_unique<DeviceLatticeServer>(geometry_of<Box>(profile));
}

}  // namespace octopir::aguilar_gaborit
