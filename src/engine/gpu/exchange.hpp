// The exchange after the first stage, from device to device.
#pragma once

#include "engine/gpu/nccl.hpp"
#include "engine/split.hpp"
#include "engine/trouble.hpp"

namespace octopir {

/// One batch's. Sums go straight to the ranks that need them, if all of them need some. Anything
/// else is joined on the leader, and broadcast from there if the next stage is not the leader's.
class DeviceExchange {
 public:
  /// Does all that may fail on one rank alone. `outputs` has the first stage's for `count` queries.
  DeviceExchange(const Ranks& group, Device& device, std::span<const Stage> stages,
                 DeviceBuffer<u8> outputs, u64 count);

  /// Collective. `server` combines, for a custom exchange.
  void run(Nccl& nccl, const DeviceServer& server, Trouble& trouble);

  /// This rank's inputs to the next stage, end to end.
  DeviceBuffer<u8> take_inputs();

 private:
  bool sums() const { return kind_ == Exchange::sum_u32 || kind_ == Exchange::sum_u64; }

  /// From [query][rank] to [rank][query], where each rank's part is padded to the longest.
  void regroup();

  const Ranks& group_;
  Device& device_;
  Exchange kind_;
  Stage next_;
  u64 count_;
  bool scatters_;
  DeviceBuffer<u8> outputs_;
  DeviceBuffer<u8> received_;
};

}  // namespace octopir
