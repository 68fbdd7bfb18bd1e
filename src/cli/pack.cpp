#include "pack/pack.hpp"

#include "cli/command.hpp"
#include "cli/database_facts.hpp"
#include "cli/output.hpp"

namespace octopir::cli {
namespace {

struct PackArguments {
  PackOptions options;
  bool no_header = false;
  Output output{Content::database};
};

void declare(const Parser& parser, PackArguments& a) {
  parser.text("input", a.options.input, "INPUT", "A file, a directory, or -").required();
  a.output.declare(parser);
  parser.text("--format", a.options.format, "FORMAT",
              "lines, csv, files or binary (by default, from the input and the other options)");
  parser.size("--record-bytes", a.options.record_bytes, {1, kMaxRecordBytes + 1},
              "The size of each record of a binary input");
  parser.text("--key", a.options.key, "COLUMN",
              "Look rows up by this column: its name, or its number from 1");
  parser.text("--separator", a.options.separator, "C",
              "Between fields: a character, or tab (by default, from the first rows)");
  parser.flag("--no-header", a.no_header, "The first row of the CSV is data");
  parser.flag("--ignore-case", a.options.ignore_case, "Keys match in any letter case");
}

Status pack(const PackArguments& arguments) {
  PackOptions options = arguments.options;
  options.header = !arguments.no_header;
  arguments.output.check({options.input == "-" ? "/dev/stdin" : options.input});
  arguments.output.write_with([&](const fs::path& file) {
    const Findings findings = octopir::pack(options, file);
    return facts_as_table(DatabaseFile(file), arguments.output.name(), /*checked=*/false, findings);
  });
  return Status::done;
}

}  // namespace

Command pack_command() {
  return {"pack", "Make a database from CSV, lines, files or fixed-size records",
          "octopir pack /usr/share/zoneinfo -o zones.h5", with_arguments(declare, pack)};
}

}  // namespace octopir::cli
