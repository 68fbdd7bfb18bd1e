#include "cli/command.hpp"
#include "cli/database_facts.hpp"
#include "cli/output.hpp"
#include "pack/pack.hpp"

namespace octopir::cli {
namespace {

struct SynthArguments {
  Output output{Content::database};
  u64 records = 0;
  u64 record_bytes = 0;
  u64 seed = 0;
};

void declare(const Parser& parser, SynthArguments& a) {
  a.output.declare(parser);
  parser.number("--records", a.records, {1, kMaxRecords + 1}, "How many").required();
  parser.size("--record-bytes", a.record_bytes, {1, kMaxRecordBytes + 1}, "The size of each")
      .required();
  parser.number("--seed", a.seed, {0, kLargestInteger + 1}, "Fixes the bytes (default: 0)");
}

Status synth(const SynthArguments& arguments) {
  arguments.output.check({});
  arguments.output.write_with([&](const fs::path& file) {
    pack_synthetic(arguments.records, arguments.record_bytes, arguments.seed, file);
    return facts_as_table(DatabaseFile(file), arguments.output.name(), /*checked=*/false);
  });
  return Status::done;
}

}  // namespace

Command synth_command() {
  return {"synth", "Make a database of pseudorandom records",
          "octopir synth -o db.h5 --records 4096 --record-bytes 128",
          with_arguments(declare, synth)};
}

}  // namespace octopir::cli
