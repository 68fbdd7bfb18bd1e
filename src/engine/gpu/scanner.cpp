#include "engine/gpu/scanner.hpp"

#include "base/stopwatch.hpp"
#include "engine/exchange.hpp"
#include "engine/gpu/nccl.hpp"
#include "engine/gpu/shard.hpp"
#include "kernels/bytes/gpu.hpp"

namespace octopir {
namespace {

class GpuScanner : public Scanner {
 public:
  GpuScanner(Ranks group, const Profile& profile, const Database& database, const Gpu& gpu,
             u64 host_bytes)
      : group_(std::move(group)),
        server_(make_device_server(profile)),
        name_(profile.name),
        device_(*gpu.device),
        memory_bytes_(gpu.memory_bytes) {
    group_.agree([&] {
      const Stage& first = profile.stages.front();
      shard_.emplace(database, rows_of(first, group_.rank(), group_.size()), first.row_bytes,
                     server_->pitch(first.row_bytes), gpu, host_bytes);
    });
    const Exchange kind = profile.stages.front().exchange;
    const bool combines = dynamic_cast<const HasDeviceExchange*>(server_.get()) != nullptr;
    if (kind == Exchange::custom ? combines : kind != Exchange::concatenate) {
      nccl_ = Nccl::join(group_, gpu);
    }
  }

  Split split() const override { return {group_.size(), 1}; }

  bool cuts_queries(const Profile& /*form*/) const override { return false; }

  Scanned scan(const Assignment& assignment) const override;

  void keep_prepared(Bytes prepared) override {
    prepared_ = std::move(prepared);
    group_.agree([&] {
      if (shard_->device_bytes() + prepared_.size() > memory_bytes_) return;
      prepared_on_device_ = {device_, prepared_, "the set-up's result"};
    });
  }

  void read_plainly() const override { shard_->read_plainly(); }

  Hardware hardware(u64 batch) const override {
    return {.device = "cuda",
            .gpu = device_.properties().uuid,
            .kernel = server_->kernel(batch),
            .streams = shard_->streams(),
            .nccl = nccl_ != nullptr};
  }

 private:
  const DeviceServer& server_for(const Profile& form) const {
    if (form.name == name_) return *server_;
    coded_ = make_device_server(form);
    coded_->check(device_);
    return *coded_;
  }

  /// As `exchange`, on the `count` parts in `outputs`, which stay on the devices until the end.
  Parts reduce(std::span<const Stage> stages, DeviceBuffer<u8>& outputs, u64 count) const;

  Ranks group_;
  std::unique_ptr<const DeviceServer> server_;
  std::string name_;
  mutable std::unique_ptr<const DeviceServer> coded_;
  Device& device_;
  u64 memory_bytes_;  ///< on the device
  std::optional<DeviceShard> shard_;
  Bytes prepared_;
  DeviceBuffer<u8> prepared_on_device_;
  std::unique_ptr<Nccl> nccl_;  ///< if an answer's first exchange goes through it
};

Scanned GpuScanner::scan(const Assignment& assignment) const {
  const std::span<const Query> batch = assignment.batch;
  const u64 count = std::max<u64>(batch.size(), 1);
  Stopwatch clock;
  std::unique_ptr<DeviceEvaluation> evaluation;
  DeviceBuffer<u8> outputs;
  Scanned scanned;
  const bool on_devices = nccl_ && !batch.empty();
  group_.agree([&] { assignment.trouble.rethrow(); });
  group_.agree([&] {
    evaluation = batch.empty()
                     ? as<const HasDeviceSetup>(*server_).begin_setup(device_, shard_->rows())
                     : server_for(assignment.form).begin(device_, batch, shard_->rows());
    if (!batch.empty()) evaluation->use_prepared(prepared_, prepared_on_device_.data());
    shard_->for_each_tile([&](const DeviceTile& tile) { evaluation->scan(tile); });
    outputs = evaluation->finish_scan();
    if (!on_devices) scanned.parts = to_host(outputs, count);
    device_.work().synchronize();
    assignment.seconds.evaluate += clock.lap();
  });

  if (on_devices) {
    scanned.parts = reduce(assignment.stages, outputs, count);
    scanned.reach = Reach::exchanged;
  }
  scanned.evaluation = std::move(evaluation);
  assignment.seconds.reduce += clock.lap();
  return scanned;
}

Parts GpuScanner::reduce(std::span<const Stage> stages, DeviceBuffer<u8>& outputs,
                         u64 count) const {
  const Exchange kind = stages[0].exchange;
  const Stage& next = stages[1];
  const bool sums = kind == Exchange::sum_u32 || kind == Exchange::sum_u64;
  DeviceBuffer<u8> received;
  group_.agree([&] {
    expect_size(outputs.size(), count * next.input_bytes(), 0);
    if (!sums) received = {device_, outputs.size(), "other ranks' replies"};
  });

  std::exception_ptr thrown;  // kept until the transfers are over, as other ranks wait for them
  const auto absorb = [&] {
    try {
      kind == Exchange::custom
          ? as<const HasDeviceExchange>(*server_).combine(device_, received, outputs)
          : xor_bytes(device_, received.data(), outputs.data(), outputs.size());
    } catch (...) {
      thrown = std::current_exception();
    }
  };
  if (sums) {
    nccl_->sum_to_leader(outputs, kind == Exchange::sum_u32 ? sizeof(u32) : sizeof(u64));
  } else {
    nccl_->fold_to_leader(outputs, received, absorb);
  }
  if (next.rows > 1) nccl_->broadcast(outputs);
  nccl_->wait();

  Parts inputs(count);
  group_.agree([&] {
    if (thrown) std::rethrow_exception(thrown);
    const Range need = input_of(next, group_.rank(), group_.size());
    if (need.size() == next.input_bytes()) {
      inputs = to_host(outputs, count);  // one copy for the whole batch
      return;
    }
    for (u64 q = 0; q < count && !need.empty(); ++q) {
      inputs[q].resize(need.size());
      outputs.download(inputs[q], q * next.input_bytes() + need.begin);
    }
  });
  return inputs;
}

}  // namespace

std::unique_ptr<Scanner> gpu_scanner(const Ranks& group, const Profile& profile,
                                     const Database& database, const Gpu& gpu, u64 host_bytes) {
  return std::make_unique<GpuScanner>(group, profile, database, gpu, host_bytes);
}

}  // namespace octopir
