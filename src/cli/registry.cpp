// Every command, each from the file of its name.
#include "cli/command.hpp"

namespace octopir::cli {

Command run_command();
Command pack_command();
Command update_command();
Command synth_command();
Command sign_command();
Command info_command();
Command schemes_command();
Command get_command();
Command publish_command();
Command query_command();
Command answer_command();
Command decode_command();
Command serve_command();
Command plan_command();
Command bench_command();
Command completion_command();

std::vector<Command> commands() {
  // clang-format off
  return {
      run_command(),
      pack_command(),
      update_command(),
      synth_command(),
      sign_command(),
      info_command(),
      schemes_command(),
      get_command(),
      publish_command(),
      query_command(),
      answer_command(),
      decode_command(),
      serve_command(),
      plan_command(),
      bench_command(),
      completion_command(),
  };
  // clang-format on
}

}  // namespace octopir::cli
