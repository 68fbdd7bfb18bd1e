#include "pack/pack.hpp"

#include <omp.h>

#include "cli/command.hpp"
#include "cli/database_facts.hpp"
#include "cli/output.hpp"
#include "layout/paged.hpp"
#include "mpi/launch.hpp"
#include "pack/options.hpp"

namespace octopir::cli {
namespace {

struct PackArguments {
  PackOptions options;
  std::optional<std::string> columns;
  bool no_header = false;
  Output output{Content::database};
};

void declare(const Parser& parser, PackArguments& a) {
  parser.text("input", a.options.input, "INPUT", "A file, a directory, or -").required();
  a.output.declare(parser);
  parser.text("--layout", a.options.layout, "paged",
              "One query a lookup, records that prove themselves, and updates");
  parser.text("--format", a.options.format, "FORMAT",
              "lines, csv, jsonl, files, binary, npy or hdf5 (by default, from the input)");
  parser.size("--record-bytes", a.options.record_bytes, {1, kMaxRecordBytes + 1},
              "The size of each record of a binary input");
  parser.text("--dataset", a.options.dataset, "PATH", "The dataset of an HDF5 input");
  parser.text("--encoding", a.options.encoding, "NAME",
              "Of the text, as iconv names it (by default, UTF-8)");
  parser.texts("--key", a.options.keys, "COLUMN",
               "Look rows up by this column or JSON field: its name, or its number from 1");
  parser.text("--key-type", a.options.key_type, "TYPE",
              "text, or hex for hashes and MAC addresses");
  parser.size("--split", a.options.split, {paged::kMinPartBytes, kMaxRecordBytes + 1},
              "Cut longer records into parts of this size");
  parser.number("--version-number", a.options.version, {1, kLargestInteger},
                "Of a paged database (by default, 1)");
  parser.text("--separator", a.options.separator, "C",
              "Between fields: a character, tab, whitespace or none (by default, a guess)");
  parser.text("--quotes", a.options.quotes, "KIND",
              "How fields are quoted: rfc, none or backslash");
  parser.text("--comment", a.options.comment, "C", "Skip the lines that start with this");
  parser.number("--header-row", a.options.header_row, {1, kLargestInteger},
                "The line of the header, from 1; those above it are skipped");
  parser.text("--columns", a.columns, "A,B", "The columns' names, for a table without a header");
  parser.flag("--no-header", a.no_header, "The first row of the CSV is data");
  parser.flag("--ignore-case", a.options.ignore_case, "Keys match in any letter case");
}

Status pack_with(const Crew& crew, const PackArguments& arguments) {
  PackOptions options = arguments.options;
  options.header = !arguments.no_header;
  u64 replaced = 0;
  crew.on_leader([&] {
    if (arguments.columns) options.columns = column_names(*arguments.columns);
    arguments.output.check({options.input == "-" ? "/dev/stdin" : options.input});
    if (is_paged(options)) replaced = signed_version_of(arguments.output.name());
  });
  if (!crew.leads()) {
    octopir::pack(options, arguments.output.name(), crew);
    return Status::done;
  }
  arguments.output.write_with([&](const fs::path& file) {
    const Findings findings = octopir::pack(options, file, crew);
    const DatabaseFile made(file);
    warn_if_older(made, replaced);
    return facts_as_table(made, arguments.output.name(), /*checked=*/false, findings);
  });
  return Status::done;
}

Status pack(const PackArguments& arguments) {
  if (!has_fellow_tasks()) return pack_with({}, arguments);
  return run_on_ranks([&](const World& world) {
    omp_set_num_threads(static_cast<int>(world.threads));
    return pack_with(Crew(world.ranks), arguments);
  });
}

}  // namespace

Command pack_command() {
  return {"pack", "Make a database from CSV, lines, JSON Lines, files or arrays",
          "octopir pack /usr/share/zoneinfo --layout paged -o zones.h5",
          with_arguments(declare, pack)};
}

}  // namespace octopir::cli
