// MPI's default handler aborts the job when a call fails, so no status is checked here.
#include "mpi/ranks.hpp"

#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "base/stopwatch.hpp"
#include "mpi/bundle.hpp"

namespace octopir {
namespace {

/// Calls `call(data, count)` for each piece of `bytes`, with a count of whole elements.
template <class Byte, class Call>
void in_pieces(std::span<Byte> bytes, u64 element_bytes, Call call) {
  const u64 step = std::max<u64>(1, kPieceBytes / element_bytes) * element_bytes;
  for (u64 at = 0; at < bytes.size(); at += step) {
    call(bytes.data() + at, static_cast<int>(std::min(step, bytes.size() - at) / element_bytes));
  }
}

/// Bundles the neighbours in `messages` that have the same `peer`.
template <class Byte, class Message>
std::vector<std::pair<int, Bundle<Byte>>> bundles_of(std::span<const Message> messages,
                                                     u64 Message::*peer) {
  std::vector<std::pair<int, Bundle<Byte>>> bundles;
  for (const Message& message : messages) {
    const int rank = static_cast<int>(message.*peer);
    const bool follows = !bundles.empty() && bundles.back().first == rank;
    if (follows && bundles.back().second.add(message.bytes)) continue;
    bundles.emplace_back(rank, Bundle<Byte>()).second.add(message.bytes);
  }
  return bundles;
}

/// Sees `share` of each part as one stream, and calls `visit` on the runs that make up `window`.
template <class Visit>
void each_run(std::span<const ByteSpan> parts, Range share, Range window, Visit visit) {
  for (u64 at = window.begin; at < window.end;) {
    const u64 offset = at % share.size();
    const u64 count = std::min(share.size() - offset, window.end - at);
    visit(parts[at / share.size()].subspan(share.begin + offset, count));
    at += count;
  }
}

/// An Exchange that MPI has by itself.
struct BuiltIn {
  explicit BuiltIn(Exchange kind)
      : type(kind == Exchange::bit_xor ? MPI_UINT8_T : MPI_UINT64_T),
        element_bytes(kind == Exchange::bit_xor ? 1 : sizeof(u64)),
        operation(kind == Exchange::bit_xor ? MPI_BXOR : MPI_SUM) {}

  MPI_Datatype type;
  u64 element_bytes;
  MPI_Op operation;
};

/// MPI_Wait spins, which takes the core from a rank that still has work. After a short spin, this
/// sleeps for a hundredth of the time waited so far, which lengthens a wait by about as much.
void wait_quietly(MPI_Request& request) {
  constexpr double kSpinSeconds = 200e-6;
  constexpr double kLongestSleepSeconds = 2e-3;
  const Stopwatch waited;
  for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), done == 0;) {
    const double seconds = waited.seconds();
    if (seconds < kSpinSeconds) continue;
    std::this_thread::sleep_for(
        std::chrono::duration<double>(std::min(seconds / 100, kLongestSleepSeconds)));
  }
}

/// Lends a Reduction's `combine` to MPI, whose callbacks carry no state and must not throw.
class CustomOperation {
 public:
  explicit CustomOperation(const Reduction& reduction) : reduction_(reduction) {
    MPI_Type_contiguous(static_cast<int>(reduction.element_bytes), MPI_BYTE, &type);
    MPI_Type_commit(&type);
    MPI_Op_create(apply, /*commute=*/1, &operation);
    active = this;
  }
  CustomOperation(const CustomOperation&) = delete;
  CustomOperation& operator=(const CustomOperation&) = delete;
  ~CustomOperation() {
    active = nullptr;
    MPI_Op_free(&operation);
    MPI_Type_free(&type);
  }

  MPI_Datatype type{};
  MPI_Op operation{};
  std::exception_ptr thrown;

 private:
  // NOLINTNEXTLINE(readability-non-const-parameter): the signature is MPI's
  static void apply(void* from, void* into, int* count, MPI_Datatype* /*type*/) {
    const u64 size = *count * active->reduction_.element_bytes;
    try {
      active->reduction_.combine({static_cast<const u8*>(from), size},
                                 {static_cast<u8*>(into), size});
    } catch (...) {
      active->thrown = std::current_exception();
    }
  }

  static inline thread_local CustomOperation* active = nullptr;
  const Reduction& reduction_;
};

}  // namespace

struct Ranks::Communicator {
  Communicator() = default;
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  ~Communicator() {
    if (handle != MPI_COMM_WORLD) MPI_Comm_free(&handle);
  }

  MPI_Comm handle = MPI_COMM_WORLD;
};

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
  MPI_Request request{};
  MPI_Iallreduce(MPI_IN_PLACE, &first_failed, 1, MPI_INT, MPI_MIN, communicator_->handle, &request);
  wait_quietly(request);
  if (first_failed == static_cast<int>(size_)) return;

  broadcast({reinterpret_cast<u8*>(&status), sizeof status}, first_failed);
  throw SharedError(status, broadcast_text(message, first_failed));
}

void Ranks::on_leader(const std::function<void()>& work) const {
  agree([&] {
    if (leads()) work();
  });
}

void Ranks::wait_for_all() const { MPI_Barrier(communicator_->handle); }

void Ranks::broadcast(ByteSpan bytes, u64 root) const {
  in_pieces(bytes, 1, [&](u8* data, int count) {
    MPI_Bcast(data, count, MPI_BYTE, static_cast<int>(root), communicator_->handle);
  });
}

void Ranks::broadcast_all(std::span<const ByteSpan> buffers) const {
  for (auto next = buffers.begin(); size_ > 1 && next != buffers.end();) {
    Bundle<u8> bundle;
    while (next != buffers.end() && bundle.add(*next)) ++next;
    broadcast(leads() ? bundle.pack() : bundle.room());
    if (!leads()) bundle.unpack();
  }
}

std::string Ranks::broadcast_text(std::string text, u64 root) const {
  u64 length = text.size();
  broadcast({reinterpret_cast<u8*>(&length), sizeof length}, root);
  text.resize(length);
  broadcast({reinterpret_cast<u8*>(text.data()), length}, root);
  return text;
}

void Ranks::reduce(ByteSpan bytes, const Reduction& reduction, u64 root) const {
  Bytes mine;
  const auto reduce_as = [&](MPI_Datatype type, u64 element_bytes, MPI_Op operation) {
    in_pieces(bytes, element_bytes, [&](u8* data, int count) {
      const void* from = rank_ == root ? MPI_IN_PLACE : data;
      if (rank_ == root && root != 0) {  // where MPICH 4.0 and 4.1 crash if it is in place
        mine.assign(data, data + count * element_bytes);
        from = mine.data();
      }
      MPI_Reduce(from, rank_ == root ? data : nullptr, count, type, operation,
                 static_cast<int>(root), communicator_->handle);
    });
  };
  if (reduction.kind != Exchange::custom) {
    const BuiltIn built_in(reduction.kind);
    return reduce_as(built_in.type, built_in.element_bytes, built_in.operation);
  }
  CustomOperation custom(reduction);
  reduce_as(custom.type, reduction.element_bytes, custom.operation);
  if (custom.thrown) std::rethrow_exception(custom.thrown);
}

// MPI wants each rank's share in one run, so they are gathered, a piece in all at a time.
void Ranks::reduce_scatter(std::span<const ByteSpan> parts, Exchange kind,
                           std::span<const Range> shares) const {
  const BuiltIn built_in(kind);
  const u64 takers = size_ - std::ranges::count_if(shares, &Range::empty);
  const u64 longest = std::ranges::max(shares, {}, &Range::size).size() * parts.size();
  const u64 step = round_up(kPieceBytes / std::max<u64>(takers, 1), sizeof(u64));
  Bytes piece;
  std::vector<int> counts(size_);
  for (u64 at = 0; at < longest; at += step) {
    const auto window_of = [&](u64 r) {
      return Range{at, at + step}.overlap({0, shares[r].size() * parts.size()});
    };
    piece.clear();
    piece.reserve(takers * std::min(step, longest));
    for (u64 r = 0; r < size_; ++r) {
      each_run(parts, shares[r], window_of(r), [&](ByteView run) { append(piece, run); });
      counts[r] = static_cast<int>(window_of(r).size() / built_in.element_bytes);
    }
    if (window_of(0).size() == piece.size()) {
      reduce(piece, {kind}, 0);
    } else {
      MPI_Reduce_scatter(MPI_IN_PLACE, piece.data(), counts.data(), built_in.type,
                         built_in.operation, communicator_->handle);
    }
    auto from = piece.begin();
    each_run(parts, shares[rank_], window_of(rank_), [&](ByteSpan run) {
      from = std::ranges::copy_n(from, std::ssize(run), run.begin()).in;
    });
  }
}

void Ranks::collect_bytes(const void* mine, u64 size, void* all) const {
  const int count = static_cast<int>(size);
  MPI_Allgather(mine, count, MPI_BYTE, all, count, MPI_BYTE, communicator_->handle);
}

void Ranks::transfer(std::span<const Outgoing> outgoing, std::span<const Incoming> incoming) const {
  std::vector<MPI_Request> requests;
  auto arriving = bundles_of<u8>(incoming, &Incoming::from);
  auto leaving = bundles_of<const u8>(outgoing, &Outgoing::to);
  for (auto& bundle : arriving) {
    in_pieces(bundle.second.room(), 1, [&](u8* data, int count) {
      MPI_Irecv(data, count, MPI_BYTE, bundle.first, 0, communicator_->handle,
                &requests.emplace_back());
    });
  }
  for (auto& bundle : leaving) {
    in_pieces(bundle.second.pack(), 1, [&](const u8* data, int count) {
      MPI_Isend(data, count, MPI_BYTE, bundle.first, 0, communicator_->handle,
                &requests.emplace_back());
    });
  }
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  for (const auto& bundle : arriving) bundle.second.unpack();
}

}  // namespace octopir
