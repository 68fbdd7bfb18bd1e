// octopir-simulate DECK [KEY=VALUE]... plays one pass under SimGrid, and prints the result as JSON.
#include <mpi.h>
#include <sys/mman.h>

#include <simgrid/Exception.hpp>
#include <simgrid/s4u.hpp>

#include "base/log.hpp"
#include "base/text.hpp"
#include "config/deck.hpp"
#include "simulation/pass.hpp"

namespace octopir::simulation {
namespace {

namespace s4u = simgrid::s4u;

/// One buffer for all ranks. It takes memory only where a short message lands.
ByteSpan every_buffer;

ByteSpan map_blank(u64 bytes) {
  void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) {
    fail(Status::environment, "cannot reserve {} of addresses; check ulimit -v",
         human_bytes(bytes));
  }
  return {static_cast<u8*>(start), bytes};
}

/// SimGrid's releases declare the message as a CommImpl, or as its base class.
template <class Message>
void copy_unless_blank(Message* message, void* from, size_t bytes) {
  const auto offset = reinterpret_cast<std::uintptr_t>(from) -
                      reinterpret_cast<std::uintptr_t>(every_buffer.data());
  if (offset < every_buffer.size()) return;
  smpi_comm_copy_buffer_callback(reinterpret_cast<simgrid::kernel::activity::CommImpl*>(message),
                                 from, bytes);
}

/// SimGrid's defaults model TCP on Ethernet. Here a link gives its whole bandwidth, shared fairly.
void configure(const Trial& trial) {
  for (const char* setting : {"network/model:CM02", "network/TCP-gamma:0", "network/crosstraffic:0",
                              "smpi/simulate-computation:no", "smpi/bcast:binomial_tree",
                              "smpi/allreduce:rdb", "smpi/test:1e-7", "smpi/grow-injected-times:no",
                              "smpi/send-is-detached-thresh:8192", "contexts/stack-size:256"}) {
    s4u::Engine::set_config(setting);
  }
  for (const char* overhead : {"os", "ois", "or"}) {
    s4u::Engine::set_config(fmt::format("smpi/{}:0:{}:0", overhead, trial.message_seconds));
  }
}

/// In the order of their numbers.
std::vector<s4u::Host*> hosts_for(const Trial& trial, const s4u::Engine& engine) {
  std::vector<s4u::Host*> hosts = engine.get_all_hosts();
  std::ranges::sort(hosts, {}, [](const s4u::Host* host) {
    return std::pair(host->get_name().size(), host->get_name());
  });
  if (const u64 nodes = ceil_div(trial.split.ranks(), trial.node_ranks); nodes > hosts.size()) {
    fail(Status::bad_input, "{} has {}, and {} need {}; give it more", trial.platform,
         counted(hosts.size(), "host"), counted(trial.split.ranks(), "rank"), nodes);
  }
  return hosts;
}

std::vector<Timing> simulate(const Trial& trial, const fs::path& platform) {
  xbt_log_control_set("root.thresh:warning");
  smpi_init_options();
  s4u::Engine engine("octopir-simulate");
  configure(trial);
  engine.load_platform(platform);
  const std::vector<s4u::Host*> hosts = hosts_for(trial, engine);
  every_buffer = map_blank(largest_buffer_bytes(trial));

  std::vector<Timing> timings(trial.split.ranks());
  SMPI_init();
  smpi_comm_set_copy_data_callback(copy_unless_blank);
  SMPI_app_instance_register("octopir", nullptr, static_cast<int>(timings.size()));
  for (u64 rank = 0; rank < timings.size(); ++rank) {
    const s4u::ActorPtr actor = s4u::Actor::init("rank", hosts[rank / trial.node_ranks]);
    actor->set_property("instance_id", "octopir");
    actor->set_property("rank", std::to_string(rank));
    actor->start([&, rank] {
      int provided = 0;
      MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SINGLE, &provided);
      timings[rank] = play_pass(trial, every_buffer);
      MPI_Finalize();
    });
  }
  engine.run();
  SMPI_finalize();
  return timings;
}

/// The times are the leader's, which has the replies at their end.
std::string as_json(const Trial& trial, std::vector<Timing> timings) {
  const Timing leader = timings.front();
  u64 messages = 0;
  for (const Timing& timing : timings) messages += timing.messages;
  std::ranges::sort(timings, {}, &Timing::sent_bytes);
  return fmt::format(
      R"({{"seconds": {}, "broadcast": {}, "evaluate": {}, "reduce": {}, "column_bands": {}, )"
      R"("messages": {}, "median_sent_bytes": {}}})"
      "\n",
      leader.broadcast + leader.evaluate + leader.reduce, leader.broadcast, leader.evaluate,
      leader.reduce, trial.split.column_bands, messages, timings[timings.size() / 2].sent_bytes);
}

void simulate_deck(std::span<char*> arguments) {
  if (arguments.empty() || arguments.front()[0] == '-') {
    fail(Status::bad_input,
         "usage: octopir-simulate DECK [KEY=VALUE]...; jobs/simulate.sh runs it");
  }
  const fs::path path = arguments.front();
  Deck deck(read_deck_text(path), path);
  for (const char* assignment : arguments.subspan(1)) deck.override_with(assignment);
  const Settings settings = deck.settings_of(0);
  const Trial trial(settings);
  const fs::path platform = path.parent_path() / trial.platform;
  if (!fs::is_regular_file(platform)) {
    settings.refuse("network.platform", "there is no file {}", platform.string());
  }
  try {
    print(as_json(trial, simulate(trial, platform)));
  } catch (const simgrid::ParseError& error) {
    fail(Status::bad_input, "SimGrid cannot read the platform: {}", error.what());
  }
}

}  // namespace
}  // namespace octopir::simulation

int main(int argc, char** argv) try {
  octopir::simulation::simulate_deck(std::span(argv, argc).subspan(1));
} catch (...) {
  std::_Exit(static_cast<int>(octopir::report(octopir::as_error(std::current_exception()))));
}
