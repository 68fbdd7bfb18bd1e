#include "engine/gpu/nccl.hpp"

#include <charconv>
#include <thread>

#include "base/log.hpp"
#include "kernels/bytes/gpu.hpp"
#include "mpi/threads.hpp"
#include "mpi/watchdog.hpp"

namespace octopir {
namespace {

constexpr const char* kRemedy =
    "set NCCL_DEBUG=WARN to see why, or OCTOPIR_NCCL=none to do without NCCL";

std::chrono::seconds time_to_start() {
  const char* value = std::getenv("OCTOPIR_NCCL_SECONDS");
  const std::string_view text = value != nullptr && *value != '\0' ? value : "300";
  u32 seconds = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), seconds);
  if (error != std::errc{} || end != text.end() || seconds == 0) {
    fail(Status::bad_input, "OCTOPIR_NCCL_SECONDS is '{}'; give a whole number from 1", text);
  }
  return std::chrono::seconds(seconds);
}

}  // namespace

std::unique_ptr<Nccl> Nccl::join(const Ranks& group, const Gpu& gpu) {
  if (group.size() == 1 || std::ranges::max(group.collect(gpu.sharers)) > 1) return nullptr;
  const Unpinned for_its_threads;
  // When one rank cannot reach the others, NCCL keeps all of them waiting.
  std::optional<Watchdog> watchdog;
  group.on_leader([&] {
    const std::chrono::seconds limit = time_to_start();
    watchdog.emplace(limit,
                     Error(Status::environment,
                           fmt::format("NCCL did not start in {} s (OCTOPIR_NCCL_SECONDS); {}",
                                       limit.count(), kRemedy)));
  });

  std::unique_ptr<Nccl> nccl;
  try {
    group.agree([&] { nccl.reset(new Nccl(group, *gpu.device)); });
    nccl->start();
    nccl->self_check();
    return nccl;
  } catch (const SharedError& error) {
    if (nccl) nccl->abort();
    static bool said = false;
    if (!std::exchange(said, true)) {
      note(fmt::format("partial replies go through MPI, as {}", error.what()));
    }
    return nullptr;
  }
}

Nccl::~Nccl() {
  if (std::uncaught_exceptions() > 0) abort();  // the peers may never come to destroy theirs
  if (communicator_ == nullptr) return;
  if (const auto result = library_.destroy(communicator_); result != NcclLibrary::success) {
    warn(fmt::format("ncclCommDestroy failed: {}", library_.error_string(result)));
  }
}

void Nccl::start() {
  NcclLibrary::Id id{};
  group_.on_leader([&] { check(library_.unique_id(&id), "ncclGetUniqueId"); });
  group_.broadcast({reinterpret_cast<u8*>(&id), sizeof id});
  group_.agree([&] {
    ncclComm* made = nullptr;
    check(library_.init_rank(&made, static_cast<int>(group_.size()), id,
                             static_cast<int>(group_.rank())),
          "ncclCommInitRank");
    communicator_ = made;
  });
}

/// NCCL connects two ranks when they first talk, so this also keeps that out of the first query.
void Nccl::self_check() {
  const auto word_of = [](u64 rank) { return (rank + 1) * 0x9E3779B97F4A7C15; };
  u64 sum = 0;
  u64 folded = 0;
  for (u64 r = 0; r < group_.size(); ++r) {
    sum += word_of(r);
    folded ^= word_of(r);
  }
  DeviceBuffer<u8> sums;
  DeviceBuffer<u8> folds;
  DeviceBuffer<u8> scratch;
  group_.agree([&] {
    for (DeviceBuffer<u8>* buffer : {&sums, &folds, &scratch}) {
      *buffer = {device_, bytes_of(word_of(group_.rank())), "a self-check"};
    }
  });
  sum_to_leader(sums);
  fold_to_leader(folds, scratch,
                 [&] { xor_bytes(device_, scratch.data(), folds.data(), folds.size()); });
  broadcast(sums);
  broadcast(folds);
  wait();
  group_.agree([&] {
    if (sums.download() != copy_of(bytes_of(sum)) ||
        folds.download() != copy_of(bytes_of(folded))) {
      fail(Status::environment, "NCCL gave wrong sums in its self-check");
    }
  });
}

void Nccl::check(NcclLibrary::Result result, const char* call) {
  if (result == NcclLibrary::success) return;
  abort();
  fail(Status::environment, "{} failed: {}; {}", call, library_.error_string(result), kRemedy);
}

void Nccl::abort() {
  if (communicator_ == nullptr) return;
  const auto result = library_.abort(std::exchange(communicator_, nullptr));
  if (result != NcclLibrary::success) {
    warn(fmt::format("ncclCommAbort failed: {}", library_.error_string(result)));
  }
}

void Nccl::sum_to_leader(DeviceBuffer<u8>& words, u64 word_bytes) {
  const auto type = word_bytes == sizeof(u32) ? NcclLibrary::uint32 : NcclLibrary::uint64;
  check(library_.reduce(words.data(), words.data(), words.size() / word_bytes, type,
                        NcclLibrary::sum, 0, communicator_, device_.work().handle()),
        "ncclReduce");
}

// A rank sends only after all that it receives, so no call needs to be grouped with another.
void Nccl::fold_to_leader(const DeviceBuffer<u8>& bytes, DeviceBuffer<u8>& scratch,
                          const std::function<void()>& absorb) {
  const auto rank = static_cast<int>(group_.rank());
  const auto ranks = static_cast<int>(group_.size());
  for (int step = 1; step < ranks; step *= 2) {
    if ((rank & step) != 0) {
      return check(library_.send(bytes.data(), bytes.size(), NcclLibrary::uint8, rank - step,
                                 communicator_, device_.work().handle()),
                   "ncclSend");
    }
    if (rank + step >= ranks) continue;
    check(library_.receive(scratch.data(), scratch.size(), NcclLibrary::uint8, rank + step,
                           communicator_, device_.work().handle()),
          "ncclRecv");
    absorb();
  }
}

void Nccl::broadcast(DeviceBuffer<u8>& bytes) {
  check(library_.broadcast(bytes.data(), bytes.data(), bytes.size(), NcclLibrary::uint8, 0,
                           communicator_, device_.work().handle()),
        "ncclBroadcast");
}

void Nccl::wait() {
  while (!device_.work().idle()) {
    NcclLibrary::Result state = NcclLibrary::success;
    check(library_.async_error(communicator_, &state), "ncclCommGetAsyncError");
    check(state, "a transfer between GPUs");
    std::this_thread::yield();
  }
}

}  // namespace octopir
