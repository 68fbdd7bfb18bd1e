#include "base/log.hpp"
#include "cli/command.hpp"
#include "kernels/runtime/isa.hpp"
#include "mpi/launch.hpp"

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
    return action();
  } catch (...) {
    const Error error = as_error(std::current_exception());
    return action ? report(error) : report_from_every_task(error);
  }
}

}  // namespace
}  // namespace octopir::cli

int main(int argc, char** argv) { return static_cast<int>(octopir::cli::execute(argc, argv)); }
