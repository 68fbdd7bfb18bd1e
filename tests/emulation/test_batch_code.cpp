#include "tests/emulation/fixture.hpp"
#include "tests/mpi/batch_code.hpp"

namespace octopir::test {
namespace {

using BatchCodeOnGpus = Emulated;

TEST_F(BatchCodeOnGpus, RepliesAreThoseOfTheProcessor) {
  expect_coded_replies("dpf", {401, 21}, on_gpus(), false);
  expect_coded_replies("chor", {401, 48}, on_gpus(kGiB, 3000), true);
  expect_coded_replies("goldberg", {401, 210}, on_gpus(), false);
}

}  // namespace
}  // namespace octopir::test
