// A stand-in for NCCL over MPI. As in NCCL, a call only queues its work on a stream, a send waits
// for its receive, and no two ranks of a communicator may have one GPU.
#include <mpi.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <set>
#include <vector>

#include "engine/gpu/nccl_library.hpp"
#include "tests/emulation/machine.hpp"

using octopir::emulation::enqueue;
using octopir::emulation::expect_on_device;
using octopir::emulation::machine;
using Library = octopir::NcclLibrary;
using Result = Library::Result;

namespace {

constexpr auto kFailed = Result{2};

/// What an id holds.
struct Meeting {
  int host;  ///< a rank of the world
  int tag;
};

struct Member {
  int rank, world_rank, device;
};

int world_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

bool fails(const char* call) {
  ++machine.nccl_calls;
  return machine.failing_nccl_call == call;
}

/// Moves nothing, and keeps the stream busy for long enough that its caller asks why.
Result stall(CUstream_st* stream) {
  for (int poll = 0; poll < 2; ++poll) enqueue(stream, [] {});
  return Library::success;
}

}  // namespace

struct ncclComm {
  Meeting meeting;
  int rank;
  std::vector<Member> members;

  int size() const { return static_cast<int>(members.size()); }

  void send(const void* data, std::size_t bytes, int world_rank) const {
    MPI_Ssend(data, static_cast<int>(bytes), MPI_BYTE, world_rank, meeting.tag, MPI_COMM_WORLD);
  }

  void receive(void* data, std::size_t bytes, int world_rank) const {
    MPI_Status status;
    MPI_Recv(data, static_cast<int>(bytes), MPI_BYTE, world_rank, meeting.tag, MPI_COMM_WORLD,
             &status);
    int count = 0;
    MPI_Get_count(&status, MPI_BYTE, &count);
    if (count != static_cast<int>(bytes)) MPI_Abort(MPI_COMM_WORLD, 1);
  }
};

extern "C" {

const char* ncclGetErrorString(Result result) { return result == kFailed ? "system error" : "?"; }

Result ncclGetUniqueId(Library::Id* id) {
  static int tag = 1000;
  const Meeting meeting{world_rank(), ++tag};
  std::memcpy(id, &meeting, sizeof meeting);
  return Library::success;
}

Result ncclCommInitRank(ncclComm** made, int ranks, Library::Id id, int rank) {
  while (std::getenv("EMULATED_NCCL_HANGS") != nullptr) pause();
  ncclComm comm{.rank = rank, .members = std::vector<Member>(ranks)};
  std::memcpy(&comm.meeting, &id, sizeof comm.meeting);
  Member member = comm.members[rank] = {rank, world_rank(), machine.selected};
  const std::size_t all_bytes = ranks * sizeof member;
  if (world_rank() == comm.meeting.host) {
    for (int i = 1; i < ranks; ++i) {
      comm.receive(&member, sizeof member, MPI_ANY_SOURCE);
      comm.members.at(member.rank) = member;
    }
    for (const Member& other : comm.members) {
      if (other.rank != rank) comm.send(comm.members.data(), all_bytes, other.world_rank);
    }
  } else {
    comm.send(&member, sizeof member, comm.meeting.host);
    comm.receive(comm.members.data(), all_bytes, comm.meeting.host);
  }
  std::set<int> devices;
  for (const Member& other : comm.members) {
    if (!devices.insert(other.device).second) MPI_Abort(MPI_COMM_WORLD, 1);
  }
  if (fails("ncclCommInitRank")) return kFailed;
  *made = new ncclComm(comm);
  return Library::success;
}

Result ncclCommGetAsyncError(ncclComm*, Result* state) {
  *state = machine.nccl_links_are_down ? kFailed : Library::success;
  return Library::success;
}

Result ncclCommDestroy(ncclComm* comm) {
  delete comm;
  return Library::success;
}

Result ncclCommAbort(ncclComm* comm) { return ncclCommDestroy(comm); }

Result ncclSend(const void* data, std::size_t count, Library::Type type, int to, ncclComm* comm,
                CUstream_st* stream) {
  if (fails("ncclSend") || type != Library::uint8) return kFailed;
  expect_on_device(data, count);
  if (machine.nccl_links_are_down) return stall(stream);
  enqueue(stream, [=, own = *comm] { own.send(data, count, own.members.at(to).world_rank); });
  return Library::success;
}

Result ncclRecv(void* data, std::size_t count, Library::Type type, int from, ncclComm* comm,
                CUstream_st* stream) {
  if (fails("ncclRecv") || type != Library::uint8) return kFailed;
  expect_on_device(data, count);
  if (machine.nccl_links_are_down) return stall(stream);
  enqueue(stream, [=, own = *comm] { own.receive(data, count, own.members.at(from).world_rank); });
  return Library::success;
}

Result ncclBroadcast(const void* from, void* to, std::size_t count, Library::Type type, int root,
                     ncclComm* comm, CUstream_st* stream) {
  if (fails("ncclBroadcast") || from != to) return kFailed;
  if (comm->rank != root) return ncclRecv(to, count, type, root, comm, stream);
  for (int r = 0; r < comm->size(); ++r) {
    if (r != root && ncclSend(from, count, type, r, comm, stream) == kFailed) return kFailed;
  }
  return Library::success;
}

Result ncclReduce(const void* from, void* to, std::size_t count, Library::Type type,
                  Library::Operation operation, int root, ncclComm* comm, CUstream_st* stream) {
  if (fails("ncclReduce") || from != to) return kFailed;
  if (type == Library::uint8 || operation != Library::sum) return kFailed;
  const std::size_t width = type == Library::uint32 ? 4 : 8;
  const std::size_t bytes = width * count;
  if (comm->rank != root) return ncclSend(from, bytes, Library::uint8, root, comm, stream);
  expect_on_device(to, bytes);
  enqueue(stream, [=, own = *comm] {
    const auto add = [&](auto* sums, int peer) {
      std::vector<std::remove_pointer_t<decltype(sums)>> term(count);
      own.receive(term.data(), bytes, peer);
      for (std::size_t i = 0; i < count; ++i)
        sums[i] += term[i] + (machine.nccl_adds_wrongly ? 1 : 0);
    };
    for (const Member& other : own.members) {
      if (other.rank == root) continue;
      width == 4 ? add(static_cast<std::uint32_t*>(to), other.world_rank)
                 : add(static_cast<std::uint64_t*>(to), other.world_rank);
    }
  });
  return Library::success;
}

}  // extern "C"
