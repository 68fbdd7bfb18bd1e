#include "tests/mpi/batch_code.hpp"

namespace octopir::test {
namespace {

TEST(BatchCode, RepliesAreTheSameWhereverShardsAndTilesEnd) {
  for (const char* name : {"chor", "dpf", "goldberg"}) {
    expect_coded_replies(name, {1009, 300}, {.memory_bytes = kGiB}, false);
    expect_coded_replies(name, {1009, 300}, {.memory_bytes = 9000}, true);
  }
}

TEST(BatchCode, AShardMayStartInAnyLeafOfAKey) {
  expect_coded_replies("dpf", {300'007, 1}, {.memory_bytes = kGiB}, false);
}

}  // namespace
}  // namespace octopir::test
