#include "base/log.hpp"
#include "cli/key_list.hpp"
#include "cli/lookup_arguments.hpp"
#include "protocol/message_file.hpp"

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

Secret read_secret(const fs::path& path) {
  constexpr u64 kMaxSecretBytes = kGiB;
  return as_secret(read_only_message(path, Kind::secret, kMaxSecretBytes));
}

/// A damaged reply is the session's to bear, but a missing file is the user's to mend.
Arrival read_reply(const std::string& path, u64 most_bytes) try {
  return {.origin = path, .message = read_only_message(path, Kind::reply, most_bytes)};
} catch (const Error& error) {
  if (error.status() != Status::bad_reply) throw;
  return {.origin = path, .failure = error};
}

Status decode(const DecodeArguments& arguments) {
  std::vector<fs::path> inputs(arguments.replies.begin(), arguments.replies.end());
  inputs.push_back(arguments.secret);
  arguments.output.check(inputs);

  if (std::error_code ignored; fs::is_directory(arguments.secret, ignored)) {
    fail(Status::bad_input, "{} is a directory; give {}", arguments.secret.string(),
         (arguments.secret / "secret").string());
  }
  const auto [session, inquiry] =
      Session::resume(read_secret(arguments.secret).reveal(), arguments.secret.string(), warn);
  const u64 most_bytes = inquiry.errands().most_bytes;
  std::vector<Arrival> arrivals;
  arrivals.reserve(arguments.replies.size());
  for (const std::string& path : arguments.replies) {
    arrivals.push_back(read_reply(path, most_bytes));
  }
  LookupResults results = session.finish(inquiry, std::move(arrivals), warn);
  std::vector<Target> targets;
  targets.reserve(results.addresses.size());
  for (const Address& address : results.addresses) targets.push_back(address.target);
  if (targets.front().line > 0) {
    write_key_list(arguments.output, session.directory(), targets, results.fetched);
  } else {
    warn_of_count_in_key(session.terms().head.shape(), targets.front(), results.fetched.front());
    arguments.output.write(std::move(results).record());
  }
  return Status::done;
}

}  // namespace

Command decode_command() {
  return {"decode", "Recover the records from the servers' reply files",
          "octopir decode paris/secret reply.0 reply.1 -o paris.tzif",
          with_arguments(declare, decode)};
}

}  // namespace octopir::cli
