// The GPUs of a server's ranks, joined by NCCL.
#pragma once

#include "engine/gpu/gpu.hpp"
#include "engine/gpu/nccl_library.hpp"
#include "schemes/device_server.hpp"

namespace octopir {

/// Calls are collective, and queue their work on the device's work stream. No wait outlasts
/// OCTOPIR_NCCL_SECONDS. Once it has started, a failure of NCCL leaves the ranks out of step, so it
/// is not a SharedError.
class Nccl {
 public:
  /// Nothing where the ranks have to go through MPI: one is alone or shares its GPU, or on any of
  /// them NCCL does not load, start, connect or pass its self-check in time.
  static std::unique_ptr<Nccl> join(const Ranks& group, const Gpu& gpu);

  Nccl(const Nccl&) = delete;
  Nccl& operator=(const Nccl&) = delete;
  ~Nccl();

  /// The leader's `words` become the wrapping sums of everyone's. `kind` gives their width.
  void sum_to_leader(Exchange kind, DeviceBuffer<u8>& words);

  /// `words` are a part of the size of `mine` for each rank, which gets the sums of that part.
  void scatter_sums(Exchange kind, const DeviceBuffer<u8>& words, DeviceBuffer<u8>& mine);

  /// For an operation that NCCL lacks. Up a binomial tree, ranks receive a child's `bytes` into
  /// `scratch`, of the same size, and call `absorb`, which must not throw.
  void fold_to_leader(const DeviceBuffer<u8>& bytes, DeviceBuffer<u8>& scratch,
                      const std::function<void()>& absorb);

  void broadcast(DeviceBuffer<u8>& bytes);

  /// Returns when the queued work is done. A peer that has died is a failure, not a hang.
  void wait();

 private:
  /// In the order in which one rank's overrules another's.
  enum class Standing : u8 { done, busy, failed };

  /// Ends the start on a rank that is well, because another has failed.
  struct CalledOff {};

  Nccl(Ranks group, Device& device) : group_(std::move(group)), device_(device) {}

  void start();
  void connect_and_check(const NcclLibrary::Id& id);

  /// A round of the talk that goes on over MPI during the start, so that no rank waits in NCCL for
  /// one that has given up.
  Standing compare_notes(Standing mine) const;

  /// Waits until NCCL has taken up a call, which it does on a thread of its own where it has to
  /// connect first. Only then is its work in the stream.
  void settle(NcclLibrary::Result result, const char* call);

  /// Polls until NCCL has no call under way and `done()`.
  void await(const char* what, const std::function<bool()>& done);

  [[noreturn]] void give_up(const std::string& reason);

  /// Ends the kernels that wait for a peer, which would block any later call to the device.
  void abort();

  NcclLibrary library_;
  Ranks group_;
  Device& device_;
  bool starting_ = true;
  ncclComm* communicator_ = nullptr;
};

}  // namespace octopir
