// A client that links liboctopir_client and nothing else. It works in the current directory.
//
//   small-client schemes
//   small-client query PUBLIC INDEX        writes secret, query.0, query.1, ...
//   small-client decode SECRET REPLY...    prints the record
#include "base/log.hpp"
#include "client/session.hpp"
#include "protocol/message_file.hpp"
#include "schemes/registry.hpp"

namespace octopir {
namespace {

using Words = std::span<const std::string>;

void query(const std::string& published, u64 index) {
  Session session(Informant::public_file, {published}, {});
  File file = File::for_reading(published);
  while (const std::optional<Errands> errands = session.next_errands()) {
    session.take(
        {{.origin = published, .message = read_message(file, errands->kind, errands->most_bytes)}},
        warn);
  }
  const Inquiry inquiry = session.ask(std::array{Target{.index = index}}, warn);
  write_file("secret", session.save(inquiry).reveal());
  const Errands errands = inquiry.errands();
  for (const Errand& errand : errands.list) {
    write_file(fmt::format("query.{}", errand.server), errand.query);
  }
}

void decode(const std::string& secret, Words replies) {
  const auto [session, inquiry] =
      Session::resume(read_only_message(secret, Kind::secret, kGiB), secret, warn);
  std::vector<Arrival> arrivals;
  for (const std::string& path : replies) {
    arrivals.push_back({.origin = path, .message = read_only_message(path, Kind::reply, kGiB)});
  }
  print(text_of(session.finish(inquiry, std::move(arrivals), warn).record()));
}

void run(Words words) {
  if (words.size() == 1 && words[0] == "schemes") {
    for (const SchemeType& type : scheme_types()) print(type.name + '\n');
  } else if (words.size() == 3 && words[0] == "query") {
    query(words[1], std::stoull(words[2]));
  } else if (words.size() >= 3 && words[0] == "decode") {
    decode(words[1], words.subspan(2));
  } else {
    fail(Status::bad_input, "give schemes, query PUBLIC INDEX, or decode SECRET REPLY...");
  }
}

}  // namespace
}  // namespace octopir

int main(int count, char** arguments) try {
  octopir::run(std::vector<std::string>(arguments + 1, arguments + count));
  return 0;
} catch (...) {
  return static_cast<int>(octopir::report(octopir::as_error(std::current_exception())));
}
