#include "study/footprint.hpp"

#include "base/text.hpp"
#include "engine/memory.hpp"

namespace octopir {
namespace {

/// The program, its libraries and MPI's buffers, as measured with Open MPI 4.
constexpr u64 kProgramBytes = 34 * kMiB;

/// What one rank holds for its server.
u64 server_bytes(const Case& job) {
  const Resources& allowed = job.resources();
  const Batching pass = job.batching(job.batch);
  const RankMemory memory = rank_memory(pass.profile, job.placement.ranks_per_server(),
                                        pass.queries, allowed.threads, allowed.memory_bytes);
  return memory.shard_bytes + std::max(memory.answer_bytes, memory.setup_bytes);
}

/// What rank 0 holds beside that: each message, and its items apart from it, of which its own
/// server has counted one set.
u64 client_bytes(const Case& job) {
  const Batching pass = job.batching(job.batch);
  const Profile& profile = pass.profile;
  const u64 each_bytes = profile.key_bytes + profile.query_bytes + profile.reply_bytes;
  return pass.queries * each_bytes * (2 * profile.servers - 1) +
         job.lookups * job.database().shape().record_bytes;
}

}  // namespace

u64 peak_bytes_of(const Case& job) { return kProgramBytes + server_bytes(job) + client_bytes(job); }

void require_room(const Case& job, const World& world) {
  const Resources& allowed = job.resources();
  if (!job.source.path && !allowed.memory_capped && job.shard_bytes() > allowed.memory_bytes) {
    fail(Status::environment,
         "a synthetic shard of {} does not fit in the {} that a rank can spare; use more nodes, or "
         "set run.memory_bytes to stream it",
         human_bytes(job.shard_bytes()), human_bytes(allowed.memory_bytes));
  }
  const u64 neighbours = ceil_div(world.ranks.size(), world.hosts.size());
  const u64 needed = neighbours * server_bytes(job) + client_bytes(job);
  if (needed <= neighbours * world.memory_bytes) return;
  fail(Status::environment,
       "the case would not fit: with its set-up and a batch of {}, it takes {} on a node that has "
       "{} free; use more nodes, a smaller batch, a lower run.memory_bytes or another scheme",
       job.batch, human_bytes(needed), human_bytes(neighbours * world.memory_bytes));
}

}  // namespace octopir
