#include <sys/stat.h>

#include <cerrno>

#include "base/log.hpp"
#include "base/text.hpp"
#include "cli/lookup_arguments.hpp"

namespace octopir::cli {
namespace {

struct QueryArguments {
  fs::path published;
  RecordArguments record;
  SchemeArguments scheme;
  fs::path directory;
};

void declare(const Parser& parser, QueryArguments& a) {
  parser.text("public", a.published, "PUBLIC", "The file that publish wrote").required();
  a.record.declare(parser);
  a.scheme.declare(parser, "any other is refused");
  parser.text("-o,--output", a.directory, "DIR", "A new directory, for the secret and the queries")
      .required();
}

[[noreturn]] void refuse_existing(const fs::path& directory) {
  fail(Status::bad_input, "{} exists, and may hold another lookup's secret; name a new directory",
       directory.string());
}

fs::path query_file(const fs::path& directory, u64 server) {
  return directory / fmt::format("query.{}", server);
}

/// The secret comes first: a query is of no use without it.
void save(const Lookup& lookup, const fs::path& directory) {
  umask(S_IRWXG | S_IRWXO);
  if (mkdir(directory.c_str(), S_IRWXU) != 0) {
    if (errno == EEXIST) refuse_existing(directory);
    fail_errno(directory.string() + ": cannot make the directory");
  }
  try {
    write_file(directory / "secret", lookup.secret().reveal());
    for (u64 server = 0; server < lookup.queries().size(); ++server) {
      write_file(query_file(directory, server), lookup.queries()[server]);
    }
  } catch (const Error&) {
    std::error_code ignored;
    fs::remove_all(directory, ignored);
    throw;
  }
}

Status query(const QueryArguments& arguments) {
  std::error_code ignored;
  if (fs::exists(arguments.directory, ignored)) refuse_existing(arguments.directory);
  if (looks_like_url(arguments.published.string())) {
    fail(Status::bad_input, "{} is a URL; use octopir get, or give the file that publish wrote",
         arguments.published.string());
  }
  Settings wishes = arguments.scheme.wishing("query", kClientKeys);
  arguments.record.add_to(wishes, arguments.published.string());

  PublicFile file(arguments.published);
  const Lookup lookup(file.terms(wishes), std::bind_front(&PublicFile::download, &file), wishes);
  save(lookup, arguments.directory);

  const auto say = [](const std::string& line) { print(printable(line) + '\n'); };
  const u64 servers = lookup.queries().size();
  for (u64 server = 0; server < servers; ++server) {
    say(fmt::format("send {} ({}) to {}", query_file(arguments.directory, server).string(),
                    human_bytes(lookup.queries()[server].size()),
                    servers == 1 ? "the server" : fmt::format("server {} alone", server)));
  }
  say(fmt::format("keep {} to yourself: decode needs it, and it tells what was asked for",
                  (arguments.directory / "secret").string()));
  return Status::done;
}

}  // namespace

Command query_command() {
  return {"query", "Make the queries for one record, as files",
          "octopir query zones.public --key Europe/Paris -o paris", with_arguments(declare, query)};
}

}  // namespace octopir::cli
