#include "tests/mpi/harness.hpp"

#include <cstdlib>

#include "config/deck.hpp"
#include "mpi/launch.hpp"

namespace octopir::test {
namespace {

const World* current_world = nullptr;

/// Ranks after the first print only their failures.
class FailuresOnly : public testing::EmptyTestEventListener {
  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (result.failed()) std::cerr << "rank " << world().ranks.rank() << ": " << result << '\n';
  }
};

Status run_tests(const World& ranks) {
  current_world = &ranks;
  const ScratchDirectory cache;  // so that every hint is computed
  setenv("OCTOPIR_CACHE", cache.path().c_str(), 1);
  if (!ranks.ranks.leads()) {
    auto& listeners = testing::UnitTest::GetInstance()->listeners();
    const std::unique_ptr<testing::TestEventListener> usual(
        listeners.Release(listeners.default_result_printer()));
    listeners.Append(new FailuresOnly);
  }
  // An exception on one rank has to abort the job, or the others would wait for ever.
  testing::GTEST_FLAG(catch_exceptions) = false;
  return RUN_ALL_TESTS() == 0 ? Status::done : Status::bad_reply;
}

}  // namespace

const World& world() { return *current_world; }

Settings settings_from(const std::string& toml) { return Deck(toml, "test").settings_of(0); }

void MemoryDatabase::load(u64 offset, ByteSpan out) const {
  const Range held = Range{offset, offset + out.size()}.overlap({0, payload_.size()});
  std::ranges::fill(out, 0);
  if (!held.empty()) std::ranges::copy(payload().subspan(offset, held.size()), out.begin());
}

}  // namespace octopir::test

int main(int argc, char** argv) {
  testing::InitGoogleMock(&argc, argv);
  return static_cast<int>(octopir::run_on_ranks(octopir::test::run_tests));
}
