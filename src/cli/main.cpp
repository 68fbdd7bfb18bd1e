#include "cli/command.hpp"
#include "cli/process.hpp"
#include "kernels/runtime/isa.hpp"
#include "mpi/launch.hpp"
#include "mpi/threads.hpp"

namespace octopir::cli {
namespace {

void check_isa_cap() {
  try {
    kernels::isa_cap();
  } catch (const std::invalid_argument& bad_cap) {
    throw Error(Status::bad_input, bad_cap.what());
  }
}

Status execute(int argc, char** argv) {
  Action action;
  try {
    check_isa_cap();
    action = parse(argc, argv);
  } catch (...) {
    return report_from_every_task(as_error(std::current_exception()));
  }
  fix_team_size(/*speaks=*/is_first_task());
  return reporting_failure(action);
}

}  // namespace
}  // namespace octopir::cli

int main(int argc, char** argv) {
  octopir::cli::prepare_process();
  return static_cast<int>(octopir::cli::execute(argc, argv));
}
