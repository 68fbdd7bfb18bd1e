// No MPI message carries one server's share to another group. The test overhears MPI itself,
// through the profiling interface.
#include <mpi.h>

#include "schemes/registry.hpp"
#include "tests/mpi/harness.hpp"

namespace {

using octopir::Bytes;
using octopir::u8;

/// Copies of what MPI has put into this rank's memory, while a test listens.
std::optional<std::vector<Bytes>> overheard;
std::vector<std::tuple<const void*, int, MPI_Datatype>> posted;

void overhear(const void* data, int count, MPI_Datatype type) {
  if (!overheard || data == nullptr || data == MPI_IN_PLACE) return;
  int size = 0;
  PMPI_Type_size(type, &size);
  const auto* bytes = static_cast<const u8*>(data);
  overheard->emplace_back(bytes, bytes + static_cast<std::ptrdiff_t>(count) * size);
}

}  // namespace

// tests/project checks that these are all the calls by which the cluster layer moves data.
extern "C" {

int MPI_Irecv(void* buf, int count, MPI_Datatype datatype, int source, int tag, MPI_Comm comm,
              MPI_Request* request) {
  posted.emplace_back(buf, count, datatype);
  return PMPI_Irecv(buf, count, datatype, source, tag, comm, request);
}

int MPI_Waitall(int count, MPI_Request array_of_requests[], MPI_Status* array_of_statuses) {
  const int result = PMPI_Waitall(count, array_of_requests, array_of_statuses);
  for (const auto& message : std::exchange(posted, {})) std::apply(overhear, message);
  return result;
}

int MPI_Testall(int count, MPI_Request array_of_requests[], int* flag,
                MPI_Status array_of_statuses[]) {
  const int result = PMPI_Testall(count, array_of_requests, flag, array_of_statuses);
  if (*flag == 0) return result;
  for (const auto& message : std::exchange(posted, {})) std::apply(overhear, message);
  return result;
}

int MPI_Bcast(void* buffer, int count, MPI_Datatype datatype, int root, MPI_Comm comm) {
  const int result = PMPI_Bcast(buffer, count, datatype, root, comm);
  overhear(buffer, count, datatype);
  return result;
}

int MPI_Reduce(const void* sendbuf, void* recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
               int root, MPI_Comm comm) {
  const int result = PMPI_Reduce(sendbuf, recvbuf, count, datatype, op, root, comm);
  overhear(recvbuf, count, datatype);
  return result;
}

int MPI_Allgather(const void* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf,
                  int recvcount, MPI_Datatype recvtype, MPI_Comm comm) {
  const int result =
      PMPI_Allgather(sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, comm);
  int ranks = 0;
  PMPI_Comm_size(comm, &ranks);
  overhear(recvbuf, recvcount * ranks, recvtype);
  return result;
}

}  // extern "C"

namespace octopir::test {
namespace {

bool was_heard(const std::vector<Bytes>& messages, const Bytes& share) {
  return std::ranges::any_of(messages, [&](const Bytes& message) {
    return std::search(message.begin(), message.end(), share.begin(), share.end()) != message.end();
  });
}

TEST(Isolation, AShareReachesItsOwnGroupAndNoOther) {
  const Ranks& ranks = world().ranks;
  if (ranks.size() == 1) GTEST_SKIP() << "needs two groups";
  const MemoryDatabase database(seeded_bytes(1, 512 * 4096), 4096);
  for (u64 servers = 2; servers <= ranks.size(); ++servers) {
    const Scheme scheme = make_scheme(
        {512, 4096}, settings_from(fmt::format("scheme = {{name='chor', servers={}}}", servers)));
    const Deployment deployment(ranks, scheme, database, {.resources = {kGiB}});

    // Seeded shares, so that each rank knows all of them without being told.
    std::vector<std::vector<Query>> shares;
    for (u64 s = 0; s < servers; ++s)
      shares.push_back({{seeded_bytes(s, scheme.profile.query_bytes)}});
    overheard.emplace();
    deployment.ask(1, ranks.leads() ? shares : decltype(shares){});
    const std::vector<Bytes> heard = std::exchange(overheard, std::nullopt).value();

    const Placement placement{ranks.size(), servers};
    for (u64 s = 0; s < servers; ++s) {
      // A rank is sent only its own rows' part of a share, and rank 0 has made them all.
      const Range group = placement.ranks_of(s);
      for (u64 r = group.begin; r < group.end; ++r) {
        const Range part = scheme.profile.selectors.bytes_for(
            rows_of(scheme.profile.stages.front(), r - group.begin, group.size()));
        const bool passes_here = ranks.rank() == r || ranks.rank() == group.begin;
        EXPECT_EQ(was_heard(heard,
                            copy_of(ByteView(shares[s][0].bytes).subspan(part.begin, part.size()))),
                  passes_here && !ranks.leads())
            << "rank " << r << "'s part of share " << s << " of " << servers;
      }
    }
  }
}

}  // namespace
}  // namespace octopir::test
