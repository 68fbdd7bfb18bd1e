#include <sys/stat.h>

#include <cerrno>

#include "base/log.hpp"
#include "base/text.hpp"
#include "cli/key_list.hpp"
#include "cli/lookup_arguments.hpp"
#include "cli/public_file.hpp"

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
void save(const Secret& secret, const Errands& errands, const fs::path& directory) {
  umask(S_IRWXG | S_IRWXO);
  if (mkdir(directory.c_str(), S_IRWXU) != 0) {
    if (errno == EEXIST) refuse_existing(directory);
    fail_errno(directory.string() + ": cannot make the directory");
  }
  try {
    write_file(directory / "secret", secret.reveal());
    for (const auto& [server, query] : errands.list) {
      write_file(query_file(directory, server), query);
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
  Session session(Informant::public_file, {arguments.published.string()},
                  arguments.record.with(arguments.scheme.wishing("query", kClientKeys)));
  std::vector<Target> targets = arguments.record.targets();
  File file = File::for_reading(arguments.published);
  read_public_file(file, session, Need::lookups);
  read_numerals_as_indices(targets, session.directory().header());
  const Inquiry inquiry = session.ask(targets, warn);
  const Errands errands = inquiry.errands();
  save(session.save(inquiry), errands, arguments.directory);

  const auto say = [](const std::string& line) { print(printable(line) + '\n'); };
  const u64 servers = errands.list.size();
  for (const auto& [server, message] : errands.list) {
    say(fmt::format("send {} ({}) to {}", query_file(arguments.directory, server).string(),
                    human_bytes(message.size()),
                    servers == 1 ? "the server" : fmt::format("server {} alone", server)));
  }
  say(fmt::format("keep {} to yourself: decode needs it, and it tells what was asked for",
                  (arguments.directory / "secret").string()));
  try {
    session.require_possible(inquiry);
  } catch (const Error& error) {
    fail(error.status(),
         "{}. If the servers expect a query, send these all the same, or its absence tells them so",
         error.what());
  }
  return Status::done;
}

}  // namespace

Command query_command() {
  return {"query", "Make the queries for a record or a list, as files",
          "octopir query zones.public --key Europe/Paris -o paris", with_arguments(declare, query)};
}

}  // namespace octopir::cli
