#include "engine/gpu/nccl.hpp"

#include <charconv>
#include <set>
#include <thread>

#include "base/log.hpp"
#include "base/sha256.hpp"
#include "kernels/bytes/gpu.hpp"
#include "mpi/threads.hpp"
#include "mpi/watchdog.hpp"

namespace octopir {
namespace {

constexpr const char* kRemedy =
    "set NCCL_DEBUG=WARN to see why, or OCTOPIR_NCCL=none to do without NCCL";

/// For giving up a start that is out of time.
constexpr u64 kAbortSeconds = 10;

constexpr std::chrono::milliseconds kBetweenNotes{1};

u32 time_limit() {
  const char* value = std::getenv("OCTOPIR_NCCL_SECONDS");
  const std::string_view text = value != nullptr && *value != '\0' ? value : "300";
  u32 seconds = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), seconds);
  if (error != std::errc{} || end != text.end() || seconds == 0) {
    fail(Status::bad_input, "OCTOPIR_NCCL_SECONDS is '{}'; give a whole number from 1", text);
  }
  return seconds;
}

NcclLibrary::Type type_of(Exchange sum) {
  return sum == Exchange::sum_u32 ? NcclLibrary::uint32 : NcclLibrary::uint64;
}

u64 words_in(const DeviceBuffer<u8>& bytes, Exchange sum) {
  return bytes.size() / (sum == Exchange::sum_u32 ? sizeof(u32) : sizeof(u64));
}

/// NCCL refuses two ranks on one GPU, unless NCCL_HOSTID tells it that they are on different hosts.
bool have_own_gpus(const Ranks& group, const Device& device) {
  const char* host = std::getenv("NCCL_HOSTID");
  const std::string place = device.properties().uuid + (host != nullptr ? host : "");
  const std::vector<Digest> places = group.collect(sha256(bytes_of(place)));
  return std::set(places.begin(), places.end()).size() == places.size();
}

}  // namespace

std::unique_ptr<Nccl> Nccl::join(const Ranks& group, const Gpu& gpu) {
  if (group.size() == 1 || !have_own_gpus(group, *gpu.device)) return nullptr;
  u32 seconds = 0;
  group.agree([&] { seconds = time_limit(); });

  // No call is meant to block. This is for one that does so all the same, as an abort may.
  const Unpinned for_its_threads;
  std::optional<Watchdog> watchdog;
  if (group.leads()) {
    watchdog.emplace(std::chrono::seconds(2 * u64{seconds} + kAbortSeconds),
                     Error(Status::environment,
                           fmt::format("NCCL did not start in {} s (OCTOPIR_NCCL_SECONDS), and "
                                       "cannot be stopped; {}",
                                       seconds, kRemedy)));
  }

  std::unique_ptr<Nccl> nccl;
  try {
    group.agree([&] { nccl.reset(new Nccl(group, *gpu.device)); });
    nccl->start();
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
  const NcclLibrary::Result result = library_.destroy(communicator_);
  if (result != NcclLibrary::success && result != NcclLibrary::in_progress) {
    warn(fmt::format("ncclCommDestroy failed: {}", library_.error_string(result)));
  }
}

void Nccl::start() {
  NcclLibrary::Id id{};
  group_.on_leader([&] {
    const NcclLibrary::Result result = library_.unique_id(&id);
    if (result != NcclLibrary::success) settle(result, "ncclGetUniqueId");
  });
  group_.broadcast({reinterpret_cast<u8*>(&id), sizeof id});

  std::exception_ptr failure;
  Standing all = Standing::busy;
  try {
    connect_and_check(id);
  } catch (const CalledOff&) {
    all = Standing::failed;
  } catch (...) {
    failure = std::current_exception();
  }
  while (all == Standing::busy) all = compare_notes(failure ? Standing::failed : Standing::done);
  group_.agree([&] {
    if (failure) std::rethrow_exception(failure);
  });
  starting_ = false;
}

/// NCCL connects ranks when they first talk, and that is where a faulty network shows. So this
/// makes every kind of call. It touches the device's memory only while no kernel waits for a peer.
void Nccl::connect_and_check(const NcclLibrary::Id& id) {
  const auto word_of = [](u64 rank) { return (rank + 1) * 0x9E3779B97F4A7C15; };
  u64 sum = 0;
  u64 folded = 0;
  std::vector<u32> terms(group_.size());
  for (u64 r = 0; r < group_.size(); ++r) {
    sum += word_of(r);
    folded ^= word_of(r);
    terms[r] = static_cast<u32>(word_of(group_.rank()) * (r + 1));
  }
  const u64 own_sum = sum * (group_.rank() + 1);
  device_.trim();
  const u64 word = word_of(group_.rank());
  DeviceBuffer<u8> sums(device_, bytes_of(word), "a self-check");
  DeviceBuffer<u8> folds(device_, bytes_of(word), "a self-check");
  DeviceBuffer<u8> scratch(device_, sizeof word, "a self-check");
  const DeviceBuffer<u8> parts(
      device_, {reinterpret_cast<const u8*>(terms.data()), 4 * terms.size()}, "a self-check");
  DeviceBuffer<u8> part(device_, sizeof(u32), "a self-check");
  device_.work().synchronize();

  NcclLibrary::Config config;
  settle(library_.init_rank(&communicator_, static_cast<int>(group_.size()), id,
                            static_cast<int>(group_.rank()), &config),
         "ncclCommInitRankConfig");
  sum_to_leader(Exchange::sum_u64, sums);
  scatter_sums(Exchange::sum_u32, parts, part);
  fold_to_leader(folds, scratch,
                 [&] { xor_bytes(device_, scratch.data(), folds.data(), folds.size()); });
  broadcast(sums);
  broadcast(folds);
  wait();
  if (sums.download() != copy_of(bytes_of(sum)) || folds.download() != copy_of(bytes_of(folded)) ||
      part.download() != copy_of(bytes_of(own_sum).first(sizeof(u32)))) {
    fail(Status::environment, "NCCL gave wrong sums in its self-check");
  }
}

Nccl::Standing Nccl::compare_notes(Standing mine) const {
  const Standing all = std::ranges::max(group_.collect(mine));
  if (all == Standing::busy) std::this_thread::sleep_for(kBetweenNotes);
  return all;
}

void Nccl::settle(NcclLibrary::Result result, const char* call) {
  if (result != NcclLibrary::success && result != NcclLibrary::in_progress) {
    give_up(fmt::format("{} failed: {}", call, library_.error_string(result)));
  }
  await(call, [] { return true; });
}

void Nccl::await(const char* what, const std::function<bool()>& done) {
  const u32 seconds = time_limit();
  for (const Stopwatch clock;; std::this_thread::yield()) {
    NcclLibrary::Result state = NcclLibrary::success;
    const NcclLibrary::Result asked = library_.async_error(communicator_, &state);
    if (asked != NcclLibrary::success) state = asked;
    if (state == NcclLibrary::success && done()) return;
    if (state != NcclLibrary::success && state != NcclLibrary::in_progress) {
      give_up(fmt::format("{} failed: {}", what, library_.error_string(state)));
    }
    // Over NVLink and shared memory, nothing but the time shows that a peer has gone.
    if (clock.seconds() > seconds) {
      give_up(fmt::format("{} did not end in {} s (OCTOPIR_NCCL_SECONDS)", what, seconds));
    }
    if (starting_ && compare_notes(Standing::busy) == Standing::failed) throw CalledOff{};
  }
}

/// An abort may wait for the other ranks' own, so during the start they first have to hear of it.
void Nccl::give_up(const std::string& reason) {
  if (!starting_) abort();
  fail(Status::environment, "{}; {}", reason, kRemedy);
}

void Nccl::abort() {
  if (communicator_ == nullptr) return;
  const auto result = library_.abort(std::exchange(communicator_, nullptr));
  if (result != NcclLibrary::success) {
    warn(fmt::format("ncclCommAbort failed: {}", library_.error_string(result)));
  }
}

void Nccl::sum_to_leader(Exchange kind, DeviceBuffer<u8>& words) {
  settle(library_.reduce(words.data(), words.data(), words_in(words, kind), type_of(kind),
                         NcclLibrary::sum, 0, communicator_, device_.work().handle()),
         "ncclReduce");
}

void Nccl::scatter_sums(Exchange kind, const DeviceBuffer<u8>& words, DeviceBuffer<u8>& mine) {
  settle(library_.reduce_scatter(words.data(), mine.data(), words_in(mine, kind), type_of(kind),
                                 NcclLibrary::sum, communicator_, device_.work().handle()),
         "ncclReduceScatter");
}

// A rank sends only after all that it receives, so no call needs to be grouped with another.
void Nccl::fold_to_leader(const DeviceBuffer<u8>& bytes, DeviceBuffer<u8>& scratch,
                          const std::function<void()>& absorb) {
  const auto rank = static_cast<int>(group_.rank());
  const auto ranks = static_cast<int>(group_.size());
  for (int step = 1; step < ranks; step *= 2) {
    if ((rank & step) != 0) {
      return settle(library_.send(bytes.data(), bytes.size(), NcclLibrary::uint8, rank - step,
                                  communicator_, device_.work().handle()),
                    "ncclSend");
    }
    if (rank + step >= ranks) continue;
    settle(library_.receive(scratch.data(), scratch.size(), NcclLibrary::uint8, rank + step,
                            communicator_, device_.work().handle()),
           "ncclRecv");
    absorb();
  }
}

void Nccl::broadcast(DeviceBuffer<u8>& bytes) {
  settle(library_.broadcast(bytes.data(), bytes.data(), bytes.size(), NcclLibrary::uint8, 0,
                            communicator_, device_.work().handle()),
         "ncclBroadcast");
}

void Nccl::wait() {
  await("a transfer between GPUs", [&] { return device_.work().idle(); });
}

}  // namespace octopir
