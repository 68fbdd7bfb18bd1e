#include "base/log.hpp"
#include "cli/command.hpp"
#include "cli/database_facts.hpp"
#include "pack/pack.hpp"

namespace octopir::cli {
namespace {

struct SynthArguments {
  fs::path output;
  u64 records = 0;
  u64 record_bytes = 0;
  u64 seed = 0;
};

void declare(const Parser& parser, SynthArguments& a) {
  parser.text("-o,--output", a.output, "DB.h5", "The database to write").required();
  parser.number("--records", a.records, {1, kMaxRecords + 1}, "How many").required();
  parser.number("--record-bytes", a.record_bytes, {1, kMaxRecordBytes + 1}, "The size of each")
      .required();
  parser.number("--seed", a.seed, {0, kLargestInteger + 1}, "Fixes the bytes (default: 0)");
}

Status synth(const SynthArguments& arguments) {
  pack_synthetic(arguments.records, arguments.record_bytes, arguments.seed, arguments.output);
  print(facts_as_table(DatabaseFile(arguments.output), arguments.output, /*checked=*/false));
  return Status::done;
}

}  // namespace

Command synth_command() {
  return {"synth", "Make a database of pseudorandom records",
          "octopir synth -o db.h5 --records 4096 --record-bytes 128",
          with_arguments(declare, synth)};
}

}  // namespace octopir::cli
