#include "base/log.hpp"
#include "cli/database_facts.hpp"
#include "cli/lookup_arguments.hpp"
#include "cli/public_file.hpp"
#include "cli/published_facts.hpp"
#include "protocol/message_file.hpp"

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

/// It fetches the directory only for its files' names, and the hint only to check it.
std::string describe_published(const InfoArguments& arguments, const Session& session,
                               const std::function<void(Need)>& fetch) {
  fetch(Need::terms);
  const bool has_files = session.terms().head.header.name_bytes > 0;
  fetch(arguments.check ? Need::hint : has_files ? Need::directory : Need::terms);
  PublishedFacts facts{.terms = session.terms(), .checked = arguments.check};
  if (has_files) facts.list_files(session.directory());
  return arguments.json ? facts.as_json() : facts.as_table();
}

std::string describe(const InfoArguments& arguments) {
  // No query is made, so a weak scheme is labelled and not refused.
  Wishes wishes{accepting_weak(arguments.scheme.wishing("info", {"run.memory_bytes"}))};
  if (looks_like_url(arguments.source)) {
    Remote remote({&arguments.source, 1}, arguments.remote);
    Session session(Informant::one_server, remote.names(), std::move(wishes));
    return describe_published(arguments, session,
                              [&](Need need) { remote.prepare(session, need); });
  }
  refuse_if_meant_as_url(arguments.source, arguments.remote);
  if (is_public_file(arguments.source)) {
    File file = File::for_reading(arguments.source);
    Session session(Informant::public_file, {arguments.source}, std::move(wishes));
    return describe_published(arguments, session,
                              [&](Need need) { read_public_file(file, session, need); });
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
