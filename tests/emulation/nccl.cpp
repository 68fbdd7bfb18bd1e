// A stand-in for NCCL over MPI, which waits wherever NCCL does:
//
// - A communicator starts only when every rank has come, and a rank whose start fails never comes.
// - The first call of each kind connects to its peers in the same way. Its work reaches the stream
//   only after that, and a call made meanwhile is refused.
// - That work holds up the stream until the peers have done theirs, or until an abort.
//
// No two ranks of a communicator may have one GPU and one NCCL_HOSTID. Only the non-blocking mode
// is there.
#include <mpi.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <memory>
#include <optional>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/gpu/nccl_library.hpp"
#include "tests/emulation/machine.hpp"

using octopir::emulation::enqueue_wait;
using octopir::emulation::expect_on_device;
using octopir::emulation::machine;
using Library = octopir::NcclLibrary;
using Result = Library::Result;
using Packet = std::vector<char>;

namespace {

constexpr auto kFailed = Result{2};
constexpr auto kMisused = Result{5};

/// What an id holds.
struct Meeting {
  int host;  ///< a rank of the world
  int tag;   ///< for the start; the next two are for connecting and for data
};

struct Member {
  int rank, world_rank, device;
  std::size_t host;
};

std::size_t host_hash() {
  const char* host = std::getenv("NCCL_HOSTID");
  return std::hash<std::string_view>{}(host != nullptr ? host : "");
}

int world_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

Packet packet_of(const void* data, std::size_t bytes) {
  return {static_cast<const char*>(data), static_cast<const char*>(data) + bytes};
}

/// Messages under way. A send ends only when it is received.
class Post {
 public:
  explicit Post(int tag) : tag_(tag) {}
  Post(const Post&) = delete;
  Post& operator=(const Post&) = delete;

  /// MPI cannot cancel a send, so the bytes of those that are given up stay.
  ~Post() {
    static auto& abandoned = *std::make_unique<std::vector<Packet>>().release();
    for (MPI_Request& request : receives_) {
      if (request == MPI_REQUEST_NULL) continue;
      MPI_Cancel(&request);
      MPI_Request_free(&request);
      unfinished_ = true;
    }
    for (MPI_Request& request : sends_) {
      if (request == MPI_REQUEST_NULL) continue;
      MPI_Request_free(&request);
      unfinished_ = true;
    }
    for (auto* packets : {&sent_, &received}) {
      if (unfinished_) std::move(packets->begin(), packets->end(), std::back_inserter(abandoned));
    }
  }

  void send(Packet packet, int to) {
    const Packet& kept = sent_.emplace_back(std::move(packet));
    MPI_Issend(kept.data(), static_cast<int>(kept.size()), MPI_BYTE, to, tag_, MPI_COMM_WORLD,
               &sends_.emplace_back());
  }

  void receive(std::size_t bytes, int from) {
    MPI_Irecv(received.emplace_back(bytes).data(), static_cast<int>(bytes), MPI_BYTE, from, tag_,
              MPI_COMM_WORLD, &receives_.emplace_back());
  }

  bool done() { return all_done(receives_) && all_done(sends_); }

  std::vector<Packet> received;

 private:
  static bool all_done(std::vector<MPI_Request>& requests) {
    int done = 0;
    MPI_Testall(static_cast<int>(requests.size()), requests.data(), &done, MPI_STATUSES_IGNORE);
    return done != 0;
  }

  int tag_;
  bool unfinished_ = false;
  std::vector<Packet> sent_;
  std::vector<MPI_Request> sends_;
  std::vector<MPI_Request> receives_;
};

/// What a call does in its stream: `start` posts its messages, and `finish` uses what has arrived.
struct Operation {
  std::function<void(Post&)> start;
  std::function<void(const std::vector<Packet>&)> finish = [](const auto&) {};
};

template <class Word>
void add_words(void* into, const Packet& term) {
  for (std::size_t i = 0; i < term.size() / sizeof(Word); ++i) {
    Word word = 0;
    std::memcpy(&word, &term[i * sizeof word], sizeof word);
    static_cast<Word*>(into)[i] += word + (machine.nccl_adds_wrongly ? 1 : 0);
  }
}

void add_all(Library::Type type, void* into, const std::vector<Packet>& terms) {
  for (const Packet& term : terms) {
    (type == Library::uint32 ? add_words<std::uint32_t> : add_words<std::uint64_t>)(into, term);
  }
}

std::size_t width_of(Library::Type type) {
  return type == Library::uint8 ? 1 : type == Library::uint32 ? 4 : 8;
}

}  // namespace

struct ncclComm {
  Meeting meeting{};
  int rank = 0;
  std::vector<Member> members;
  std::set<std::pair<std::string, int>> connected;  ///< a call and its peer
  std::shared_ptr<bool> aborted = std::make_shared<bool>(false);
  Result state = Library::success;

  /// While the state is `in_progress`: what it waits for, and what follows.
  std::optional<Post> awaited;
  std::function<void()> then;

  int at(int member) const { return members.at(member).world_rank; }

  std::vector<int> others() const {
    std::vector<int> all;
    for (const Member& member : members) {
      if (member.rank != rank) all.push_back(member.rank);
    }
    return all;
  }

  /// The call that a test names fails in the background, before any peer has heard from it.
  bool fails(const char* name) {
    ++machine.nccl_calls;
    if (machine.failing_nccl_call == name) state = kFailed;
    return state == kFailed;
  }

  Post& await(int tag, std::function<void()> next) {
    state = Library::in_progress;
    then = std::move(next);
    return awaited.emplace(tag);
  }

  void progress() {
    if (state != Library::in_progress || !awaited->done()) return;
    state = Library::success;
    std::exchange(then, nullptr)();
  }

  void queue(const Operation& operation, CUstream_st* stream) const {
    enqueue_wait(stream, [operation, ended = aborted, tag = meeting.tag + 2,
                          post = std::shared_ptr<Post>()]() mutable {
      if (*ended) return true;
      if (machine.nccl_links_are_down || machine.nccl_links_are_silent) return false;
      if (!post) operation.start(*(post = std::make_shared<Post>(tag)));
      if (!post->done()) return false;
      operation.finish(post->received);
      return true;
    });
  }

  Result call(const char* name, const std::vector<int>& peers, const Operation& operation,
              CUstream_st* stream) {
    if (state != Library::success) return kMisused;
    if (fails(name)) return Library::in_progress;
    if (!connected.emplace(name, peers.front()).second) {
      queue(operation, stream);
      return Library::success;
    }
    Post& greetings =
        await(meeting.tag + 1, [this, operation, stream] { queue(operation, stream); });
    for (const int peer : peers) {
      greetings.send({}, at(peer));
      greetings.receive(0, at(peer));
    }
    return Library::in_progress;
  }

  void check_devices() const {
    std::set<std::pair<std::size_t, int>> devices;
    for (const Member& member : members) {
      if (!devices.emplace(member.host, member.device).second) MPI_Abort(MPI_COMM_WORLD, 1);
    }
  }

  /// The host hears from everyone, and then tells them of each other.
  void meet() {
    const Member self = members[rank] = {rank, world_rank(), machine.selected, host_hash()};
    const std::size_t all_bytes = members.size() * sizeof self;
    if (world_rank() != meeting.host) {
      Post& post = await(meeting.tag, [this, all_bytes] {
        std::memcpy(members.data(), awaited->received[0].data(), all_bytes);
      });
      post.send(packet_of(&self, sizeof self), meeting.host);
      return post.receive(all_bytes, meeting.host);
    }
    Post& arrivals = await(meeting.tag, [this, all_bytes] {
      for (const Packet& packet : awaited->received) {
        Member member{};
        std::memcpy(&member, packet.data(), sizeof member);
        members.at(member.rank) = member;
      }
      check_devices();
      Post& post = await(meeting.tag, [] {});
      for (const int other : others()) post.send(packet_of(members.data(), all_bytes), at(other));
    });
    for (std::size_t i = 1; i < members.size(); ++i) arrivals.receive(sizeof self, MPI_ANY_SOURCE);
  }
};

extern "C" {

const char* ncclGetErrorString(Result result) {
  return result == kFailed ? "system error" : "invalid usage";
}

/// Messages that were given up stay in MPI, so no tag is used twice.
Result ncclGetUniqueId(Library::Id* id) {
  static int made = 0;
  const Meeting meeting{world_rank(), 100'000 + 3 * (64 * ++made + world_rank())};
  std::memcpy(id, &meeting, sizeof meeting);
  return Library::success;
}

Result ncclCommInitRankConfig(ncclComm** made, int ranks, Library::Id id, int rank,
                              Library::Config* config) {
  while (std::getenv("EMULATED_NCCL_HANGS") != nullptr) pause();
  if (config->blocking != 0) return kMisused;
  ncclComm& comm = *(*made = new ncclComm);
  comm.rank = rank;
  comm.members.resize(ranks);
  std::memcpy(&comm.meeting, &id, sizeof comm.meeting);
  if (!comm.fails("ncclCommInitRankConfig")) comm.meet();
  return Library::in_progress;
}

Result ncclCommGetAsyncError(ncclComm* comm, Result* state) {
  comm->progress();
  *state = machine.nccl_links_are_down ? kFailed : comm->state;
  return Library::success;
}

Result ncclCommDestroy(ncclComm* comm) {
  delete comm;
  return Library::success;
}

Result ncclCommAbort(ncclComm* comm) {
  *comm->aborted = true;
  return ncclCommDestroy(comm);
}

Result ncclSend(const void* data, std::size_t count, Library::Type type, int to, ncclComm* comm,
                CUstream_st* stream) {
  const std::size_t bytes = count * width_of(type);
  expect_on_device(data, bytes);
  return comm->call("ncclSend", {to},
                    {[=](Post& post) { post.send(packet_of(data, bytes), comm->at(to)); }}, stream);
}

Result ncclRecv(void* data, std::size_t count, Library::Type type, int from, ncclComm* comm,
                CUstream_st* stream) {
  const std::size_t bytes = count * width_of(type);
  expect_on_device(data, bytes);
  return comm->call("ncclRecv", {from},
                    {[=](Post& post) { post.receive(bytes, comm->at(from)); },
                     [=](const auto& arrived) { std::memcpy(data, arrived[0].data(), bytes); }},
                    stream);
}

Result ncclBroadcast(const void* from, void* to, std::size_t count, Library::Type type, int root,
                     ncclComm* comm, CUstream_st* stream) {
  if (from != to) return kMisused;
  const std::size_t bytes = count * width_of(type);
  expect_on_device(to, bytes);
  const auto start = [=](Post& post) {
    if (comm->rank != root) return post.receive(bytes, comm->at(root));
    for (const int other : comm->others()) post.send(packet_of(from, bytes), comm->at(other));
  };
  const auto finish = [=](const auto& arrived) {
    for (const Packet& packet : arrived) std::memcpy(to, packet.data(), bytes);
  };
  return comm->call("ncclBroadcast", comm->others(), {start, finish}, stream);
}

Result ncclReduce(const void* from, void* to, std::size_t count, Library::Type type,
                  Library::Operation operation, int root, ncclComm* comm, CUstream_st* stream) {
  if (from != to || type == Library::uint8 || operation != Library::sum) return kMisused;
  const std::size_t bytes = count * width_of(type);
  expect_on_device(to, bytes);
  const auto start = [=](Post& post) {
    if (comm->rank != root) return post.send(packet_of(from, bytes), comm->at(root));
    for (const int other : comm->others()) post.receive(bytes, comm->at(other));
  };
  return comm->call("ncclReduce", comm->others(),
                    {start, [=](const auto& terms) { add_all(type, to, terms); }}, stream);
}

Result ncclReduceScatter(const void* from, void* to, std::size_t each, Library::Type type,
                         Library::Operation operation, ncclComm* comm, CUstream_st* stream) {
  if (type == Library::uint8 || operation != Library::sum) return kMisused;
  ++machine.nccl_scatters;
  const std::size_t bytes = each * width_of(type);
  expect_on_device(from, comm->members.size() * bytes);
  expect_on_device(to, bytes);
  const auto start = [=](Post& post) {
    const char* const parts = static_cast<const char*>(from);
    std::memcpy(to, parts + comm->rank * bytes, bytes);
    for (const int other : comm->others()) {
      post.send(packet_of(parts + other * bytes, bytes), comm->at(other));
      post.receive(bytes, comm->at(other));
    }
  };
  return comm->call("ncclReduceScatter", comm->others(),
                    {start, [=](const auto& terms) { add_all(type, to, terms); }}, stream);
}

}  // extern "C"
