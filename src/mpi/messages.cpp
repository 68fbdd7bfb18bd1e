#include "mpi/messages.hpp"

#include <utility>

#include "mpi/communicator.hpp"

namespace octopir {

/// An excuse is an empty message, which no other is.
struct Messages::Requests {
  static constexpr u64 kLongestBytes = kGiB;

  std::vector<MPI_Request> all;
  std::vector<u64> receiving;  ///< which of them
  std::vector<MPI_Status> statuses;
  bool complete = true;

  int count() const { return static_cast<int>(all.size()); }

  /// Once they have all ended.
  void note_excuses() {
    for (const u64 i : std::exchange(receiving, {})) {
      int bytes = 0;
      MPI_Get_count(&statuses[i], MPI_BYTE, &bytes);
      complete = complete && bytes > 0;
    }
    all.clear();
  }
};

Messages::Messages(const Ranks& ranks) : ranks_(ranks), requests_(std::make_unique<Requests>()) {}

Messages::~Messages() = default;

void Messages::send(u64 to, ByteView bytes) { start_sending(to, bytes, false); }

void Messages::send_excuse(u64 to, ByteView bytes) { start_sending(to, bytes, true); }

void Messages::start_sending(u64 to, ByteView bytes, bool excused) {
  in_pieces(bytes, Requests::kLongestBytes, [&](const u8* data, int count) {
    MPI_Isend(data, excused ? 0 : count, MPI_BYTE, static_cast<int>(to), 0,
              ranks_.communicator_->handle, &requests_->all.emplace_back());
  });
}

void Messages::receive(u64 from, ByteSpan bytes) {
  in_pieces(bytes, Requests::kLongestBytes, [&](u8* data, int count) {
    requests_->receiving.push_back(requests_->all.size());
    MPI_Irecv(data, count, MPI_BYTE, static_cast<int>(from), 0, ranks_.communicator_->handle,
              &requests_->all.emplace_back());
  });
}

bool Messages::are_through() {
  if (requests_->all.empty()) return true;
  int done = 0;
  requests_->statuses.resize(requests_->all.size());
  MPI_Testall(requests_->count(), requests_->all.data(), &done, requests_->statuses.data());
  if (done != 0) requests_->note_excuses();
  return done != 0;
}

bool Messages::wait() {
  if (!requests_->all.empty()) {
    requests_->statuses.resize(requests_->all.size());
    MPI_Waitall(requests_->count(), requests_->all.data(), requests_->statuses.data());
    requests_->note_excuses();
  }
  return std::exchange(requests_->complete, true);
}

}  // namespace octopir
