#include "base/log.hpp"
#include "cli/database_facts.hpp"
#include "cli/lookup_arguments.hpp"
#include "cli/published_facts.hpp"
#include "protocol/parameters.hpp"

namespace octopir::cli {
namespace {

struct InfoArguments {
  std::string source;
  bool json = false;
  bool check = false;
  SchemeArguments scheme;
  RemoteOptions remote;
};

void declare(const Parser& parser, InfoArguments& a) {
  parser.text("source", a.source, "FILE|URL", "A database, a PUBLIC file or a server").required();
  parser.flag("--json", a.json, "Print JSON");
  parser.flag("--check", a.check, "Read all of it, and compare it with its checksums");
  parser.overrides(a.scheme.overrides);
  declare_remote(parser, a.remote);
}

std::string describe_database(const InfoArguments& arguments) {
  const DatabaseFile database(arguments.source);
  if (arguments.check) database.check();
  return arguments.json ? facts_as_json(database, arguments.check)
                        : facts_as_table(database, arguments.source, arguments.check);
}

std::string describe(const InfoArguments& arguments) {
  // No query is made, so a weak scheme is labelled and not refused.
  const Settings wishes = accepting_weak(arguments.scheme.wishing("info", {"run.memory_bytes"}));
  const auto published = [&](const Terms& terms, const Downloader& source) {
    const PublishedFacts facts = gather_facts(terms, source, arguments.check, wishes);
    return arguments.json ? facts.as_json() : facts.as_table();
  };
  if (looks_like_url(arguments.source)) {
    const Remote remote({&arguments.source, 1}, arguments.remote);
    return published(remote.first_terms(wishes), std::bind_front(&Remote::download, &remote));
  }
  refuse_if_meant_as_url(arguments.source, arguments.remote);
  if (is_public_file(arguments.source)) {
    PublicFile file(arguments.source);
    return published(file.terms(wishes), std::bind_front(&PublicFile::download, &file));
  }
  return describe_database(arguments);
}

Status info(const InfoArguments& arguments) {
  print(describe(arguments));
  return Status::done;
}

}  // namespace

Command info_command() {
  return {"info", "Describe a database, a PUBLIC file or a server", "octopir info zones.h5 --check",
          with_arguments(declare, info)};
}

}  // namespace octopir::cli
