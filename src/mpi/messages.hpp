// Messages that are on their way between ranks while the caller does something else.
#pragma once

#include "mpi/ranks.hpp"

namespace octopir {

/// Between two ranks, messages match in order, and have the same sizes on both sides. Their bytes
/// are MPI's until `wait` returns.
class Messages {
 public:
  /// The ranks outlive this.
  explicit Messages(const Ranks& ranks);
  Messages(const Messages&) = delete;
  Messages& operator=(const Messages&) = delete;
  ~Messages();

  void send(u64 to, ByteView bytes);

  /// In place of `bytes`, word that this rank could not make them.
  void send_excuse(u64 to, ByteView bytes);

  void receive(u64 from, ByteSpan bytes);

  /// Lets MPI get on with them, and does not wait.
  bool are_through();

  /// Spins until all are through. Returns false if an excuse came. More may be started afterwards.
  bool wait();

 private:
  struct Requests;
  void start_sending(u64 to, ByteView bytes, bool excused);

  const Ranks& ranks_;
  std::unique_ptr<Requests> requests_;
};

}  // namespace octopir
