#include "pack/update.hpp"

#include "base/log.hpp"
#include "cli/database_facts.hpp"
#include "cli/output.hpp"
#include "cli/signing.hpp"

namespace octopir::cli {
namespace {

struct UpdateArguments {
  fs::path database;
  UpdateOptions options;
  SigningArguments signing;
  Output output{Content::database};
};

void declare(const Parser& parser, UpdateArguments& a) {
  parser.text("database", a.database, "DB.h5", "A paged database, which -o may name too")
      .required();
  a.output.declare(parser);
  parser.text("--put", a.options.put, "FILE",
              "Rows that replace all those of their keys, in the format that was packed");
  parser.text("--delete", a.options.remove, "FILE", "Keys to remove, one a line");
  parser.number("--version-number", a.options.version, {1, kLargestInteger},
                "Of the new version (by default, one more)");
  a.signing.declare(parser, "the old signature's, or the output's stem", "as before, or 30d");
  parser.text("--encoding", a.options.encoding, "NAME", "Of these files, as iconv names it");
  parser.text("--separator", a.options.separator, "C", "Of the CSV to put, if it has another");
  const Argument header_row = parser.number("--header-row", a.options.header_row,
                                            {1, kLargestInteger}, "The line of its header, from 1");
  parser.flag("--no-header", a.options.no_header, "It has no header").excludes(header_row);
}

Status update(const UpdateArguments& arguments) {
  const UpdateOptions& options = arguments.options;
  if (options.put == "-" && options.remove == "-") {
    fail(Status::bad_input, "--put and --delete cannot both read standard input; give one a file");
  }
  std::vector<fs::path> inputs;
  for (const std::optional<fs::path>& file : {options.put, options.remove}) {
    if (file) inputs.push_back(*file == "-" ? "/dev/stdin" : *file);
  }
  arguments.output.check(inputs);
  const DatabaseFile old(arguments.database);
  const std::optional<Signer> signer =
      arguments.signing.signer(arguments.output.name(), old.signature());
  const auto sign = [&](const Header& header, const Digest& digest) {
    return signer ? signer->sign(digest, header.version) : Bytes{};
  };
  arguments.output.write_with([&](const fs::path& file) {
    const u64 replaced = signed_version_of(file);
    const Findings findings = octopir::update(old, options, file, sign);
    const DatabaseFile made(file);
    warn_if_older(made, replaced);
    if (!signer && !old.signature().empty()) {
      warn(
          fmt::format("{} was signed, and the new version is not, so clients that give --trust "
                      "will refuse it; give --private-key, or run `octopir sign`",
                      old.origin()));
    }
    if (signer) warn_of_change(old, read_signature(made.signature(), made.origin()));
    return facts_as_table(made, arguments.output.name(), /*checked=*/false, findings);
  });
  return Status::done;
}

}  // namespace

Command update_command() {
  return {"update", "Put and delete keys in a paged database",
          "octopir update oui.h5 --put new.csv --delete gone.txt -o oui.h5",
          with_arguments(declare, update)};
}

}  // namespace octopir::cli
