#include "base/text.hpp"
#include "cli/lookup_arguments.hpp"

namespace octopir::cli {
namespace {

struct DecodeArguments {
  fs::path secret;
  std::vector<std::string> replies;
  RecordOutput output;
};

void declare(const Parser& parser, DecodeArguments& a) {
  parser.text("secret", a.secret, "DIR/secret", "The secret that query wrote").required();
  parser.texts("replies", a.replies, "REPLY", "The servers' replies, in any order").required();
  a.output.declare(parser);
}

Error absence_of(const std::vector<u64>& servers) {
  std::vector<std::string> names;
  names.reserve(servers.size());
  for (const u64 server : servers) names.push_back(fmt::format("server {0} (query.{0})", server));
  return {Status::bad_reply,
          fmt::format("the repl{} missing from {}", names.size() == 1 ? "y is" : "ies are",
                      listed(names, "and"))};
}

Status decode(const DecodeArguments& arguments) {
  std::vector<fs::path> inputs(arguments.replies.begin(), arguments.replies.end());
  inputs.push_back(arguments.secret);
  arguments.output.check(inputs);

  if (std::error_code ignored; fs::is_directory(arguments.secret, ignored)) {
    fail(Status::bad_input, "{} is a directory; give {}", arguments.secret.string(),
         (arguments.secret / "secret").string());
  }
  Lookup lookup(arguments.secret);
  const u64 reply_bytes = lookup.terms().wire.reply_message_bytes();
  std::vector<Error> failures;
  for (const std::string& path : arguments.replies) {
    try {
      lookup.add_reply(read_only_message(path, Kind::reply, reply_bytes), path);
    } catch (const Error& error) {
      if (error.status() != Status::bad_reply) throw;
      failures.push_back(error);
    }
  }
  const Profile& profile = lookup.terms().scheme.profile;
  const std::vector<u64> missing = lookup.missing();
  if (missing.size() > failures.size()) failures.push_back(absence_of(missing));
  bear_failures(failures, profile.servers - missing.size(), profile);
  arguments.output.write(std::move(lookup).decode());
  return Status::done;
}

}  // namespace

Command decode_command() {
  return {"decode", "Recover the record from the servers' reply files",
          "octopir decode paris/secret reply.0 reply.1 -o paris.tzif",
          with_arguments(declare, decode)};
}

}  // namespace octopir::cli
