// MPI's default handler aborts the job when a call fails, so no status is checked here.
#include "mpi/ranks.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

#include "base/stopwatch.hpp"
#include "mpi/bundle.hpp"
#include "mpi/communicator.hpp"
#include "mpi/messages.hpp"

namespace octopir {
namespace {

/// Bundles the neighbours in `messages` that have the same `peer`.
template <class Byte, class Message>
std::vector<std::pair<u64, Bundle<Byte>>> bundles_of(std::span<const Message> messages,
                                                     u64 Message::*peer) {
  std::vector<std::pair<u64, Bundle<Byte>>> bundles;
  for (const Message& message : messages) {
    const u64 rank = message.*peer;
    const bool follows = !bundles.empty() && bundles.back().first == rank;
    if (follows && bundles.back().second.add(message.bytes)) continue;
    bundles.emplace_back(rank, Bundle<Byte>()).second.add(message.bytes);
  }
  return bundles;
}

/// MPI_Wait spins, which takes the core from a rank that still has work. After a short spin, this
/// sleeps for a hundredth of the time waited so far, which lengthens a wait by about as much.
void wait_quietly(const std::function<bool()>& is_over) {
  constexpr double kSpinSeconds = 200e-6;
  constexpr double kLongestSleepSeconds = 2e-3;
  const Stopwatch waited;
  while (!is_over()) {
    const double seconds = waited.seconds();
    if (seconds < kSpinSeconds) continue;
    std::this_thread::sleep_for(
        std::chrono::duration<double>(std::min(seconds / 100, kLongestSleepSeconds)));
  }
}

}  // namespace

Ranks::Ranks(std::shared_ptr<const Communicator> communicator)
    : communicator_(std::move(communicator)) {
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(communicator_->handle, &rank);
  MPI_Comm_size(communicator_->handle, &size);
  rank_ = rank;
  size_ = size;
}

Ranks Ranks::world() { return Ranks(std::make_shared<Communicator>()); }

Ranks Ranks::split(u64 colour) const {
  const auto part = std::make_shared<Communicator>();
  MPI_Comm_split(communicator_->handle, static_cast<int>(colour), 0, &part->handle);
  return Ranks(part);
}

Ranks Ranks::on_this_node() const {
  const auto part = std::make_shared<Communicator>();
  MPI_Comm_split_type(communicator_->handle, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &part->handle);
  return Ranks(part);
}

Ranks Ranks::spinning() const {
  Ranks same = *this;
  same.spins_ = true;
  return same;
}

void Ranks::agree(const std::function<void()>& work) const {
  Status status = Status::done;
  std::string message;
  try {
    work();
  } catch (...) {
    const Error error = as_error(std::current_exception());
    status = error.status();
    message = error.what();
  }

  int first_failed = static_cast<int>(status == Status::done ? size_ : rank_);
  if (spins_) {
    MPI_Allreduce(MPI_IN_PLACE, &first_failed, 1, MPI_INT, MPI_MIN, communicator_->handle);
  } else {
    MPI_Request request{};
    MPI_Iallreduce(MPI_IN_PLACE, &first_failed, 1, MPI_INT, MPI_MIN, communicator_->handle,
                   &request);
    wait_quietly([&] {
      int done = 0;
      MPI_Test(&request, &done, MPI_STATUS_IGNORE);
      return done != 0;
    });
  }
  if (first_failed == static_cast<int>(size_)) return;

  broadcast({reinterpret_cast<u8*>(&status), sizeof status}, first_failed);
  throw SharedError(status, broadcast_text(message, first_failed));
}

// In `agree` alone, the others would sleep once for each level of its tree after the work was done.
void Ranks::on_leader(const std::function<void()>& work) const {
  std::exception_ptr thrown;
  try {
    if (leads()) work();
  } catch (...) {
    thrown = std::current_exception();
  }
  announce(u8{});
  agree([&] {
    if (thrown) std::rethrow_exception(thrown);
  });
}

void Ranks::announce_bytes(ByteSpan bytes) const {
  if (spins_) return broadcast(bytes);
  Messages messages(*this);
  if (!leads()) messages.receive(0, bytes);
  for (u64 r = 1; leads() && r < size_; ++r) messages.send(r, bytes);
  wait_quietly([&] { return messages.are_through(); });
  messages.wait();
}

void Ranks::wait_for_all() const { MPI_Barrier(communicator_->handle); }

void Ranks::broadcast(ByteSpan bytes, u64 root) const {
  in_pieces(bytes, kPieceBytes, [&](u8* data, int count) {
    MPI_Bcast(data, count, MPI_BYTE, static_cast<int>(root), communicator_->handle);
  });
}

std::string Ranks::broadcast_text(std::string text, u64 root) const {
  u64 length = text.size();
  broadcast({reinterpret_cast<u8*>(&length), sizeof length}, root);
  text.resize(length);
  broadcast({reinterpret_cast<u8*>(text.data()), length}, root);
  return text;
}

// To any other root, MPICH 4.0 and 4.1 crash on a reduction in place.
void Ranks::xor_to_leader(ByteSpan bytes) const {
  in_pieces(bytes, kPieceBytes, [&](u8* data, int count) {
    MPI_Reduce(leads() ? MPI_IN_PLACE : data, leads() ? data : nullptr, count, MPI_UINT8_T,
               MPI_BXOR, 0, communicator_->handle);
  });
}

void Ranks::collect_bytes(const void* mine, u64 size, void* all) const {
  const int count = static_cast<int>(size);
  MPI_Allgather(mine, count, MPI_BYTE, all, count, MPI_BYTE, communicator_->handle);
}

void Ranks::transfer(std::span<const Outgoing> outgoing, std::span<const Incoming> incoming) const {
  auto arriving = bundles_of<u8>(incoming, &Incoming::from);
  auto leaving = bundles_of<const u8>(outgoing, &Outgoing::to);
  Messages messages(*this);
  for (auto& bundle : arriving) messages.receive(bundle.first, bundle.second.room());
  for (auto& bundle : leaving) messages.send(bundle.first, bundle.second.pack());
  messages.wait();
  for (const auto& bundle : arriving) bundle.second.unpack();
}

}  // namespace octopir
