// The GPUs of a server's ranks, joined by NCCL.
#pragma once

#include "engine/gpu/gpu.hpp"
#include "engine/gpu/nccl_library.hpp"
#include "schemes/device_server.hpp"

namespace octopir {

/// Calls are collective, and queue their work on the device's work stream. A failure of NCCL leaves
/// the ranks out of step, so it is not a SharedError.
class Nccl {
 public:
  /// Nothing where the ranks have to go through MPI: one is alone or shares its GPU, or NCCL does
  /// not load, start or pass its self-check.
  static std::unique_ptr<Nccl> join(const Ranks& group, const Gpu& gpu);

  Nccl(const Nccl&) = delete;
  Nccl& operator=(const Nccl&) = delete;
  ~Nccl();

  /// The leader's `words` become the wrapping sums of everyone's, of 4 or 8 bytes each.
  void sum_to_leader(DeviceBuffer<u8>& words, u64 word_bytes = sizeof(u64));

  /// For an operation that NCCL lacks. Up a binomial tree, ranks receive a child's `bytes` into
  /// `scratch`, of the same size, and call `absorb`, which must not throw.
  void fold_to_leader(const DeviceBuffer<u8>& bytes, DeviceBuffer<u8>& scratch,
                      const std::function<void()>& absorb);

  void broadcast(DeviceBuffer<u8>& bytes);

  /// Returns when the queued work is done. A peer that has died is a failure, not a hang.
  void wait();

 private:
  Nccl(Ranks group, Device& device) : group_(std::move(group)), device_(device) {}

  void start();
  void self_check();
  void check(NcclLibrary::Result result, const char* call);

  /// Ends the kernels that wait for a peer, which would block any later call to the device.
  void abort();

  NcclLibrary library_;
  Ranks group_;
  Device& device_;
  ncclComm* communicator_ = nullptr;
};

}  // namespace octopir
