#include "cli/lookup_arguments.hpp"
#include "mpi/launch.hpp"
#include "protocol/message_file.hpp"
#include "protocol/parameters.hpp"
#include "serve/host.hpp"

namespace octopir::cli {
namespace {

struct AnswerArguments {
  fs::path database;
  fs::path query;
  SchemeArguments scheme;
  Output output{Content::reply};
};

void declare(const Parser& parser, AnswerArguments& a) {
  parser.text("database", a.database, "DB.h5", "The database").required();
  parser.text("query", a.query, "QUERY", "This server's file from query").required();
  a.scheme.declare(parser, "a query for any other is refused");
  a.output.declare(parser);
}

Status answer_on(const AnswerArguments& arguments, const World& world) {
  const std::string origin = arguments.query.string();
  Settings wishes;
  std::string message;
  world.ranks.agree([&] {
    wishes = accepting_weak(arguments.scheme.wishing("answer", kServerKeys));
    if (!world.ranks.leads()) return;
    arguments.output.check({arguments.database, arguments.query});
    message = text_of(read_only_message(arguments.query, Kind::query, world.memory_bytes / 4));
  });
  message = world.ranks.broadcast_text(std::move(message));

  Host host(world, arguments.database, wishes, [&](const Directory& database) {
    return scheme_of_query(bytes_of(message), origin, database, wishes);
  });
  Wire::Order order;
  std::vector<const Wire::Order*> orders;
  world.ranks.on_leader([&] {
    const Wire wire = host.wire().for_files();
    order = wire.read_query(bytes_of(message), origin);
    const u64 reply_bytes = wire.form(order.coded_size)->reply_bytes;
    if (order.queries.size() >
        std::max<u64>(world.memory_bytes / 4 / reply_bytes, wire.queries())) {
      fail(Status::environment,
           "{}: the replies to its {} queries do not fit in memory; the client must ask for less "
           "at once",
           origin, order.queries.size());
    }
    orders.push_back(&order);
    if (const auto why = host.objection_to(order)) fail(Status::bad_input, "{}: {}", origin, *why);
  });
  const std::vector<Bytes> replies = host.answer(orders);
  world.ranks.on_leader([&] { arguments.output.write(replies.front()); });
  return Status::done;
}

Status answer(const AnswerArguments& arguments) {
  return run_on_ranks(std::bind_front(answer_on, arguments));
}

}  // namespace

Command answer_command() {
  return {"answer", "Answer a query file, as one server",
          "mpirun -np 4 octopir answer zones.h5 query.0 -o reply.0",
          with_arguments(declare, answer)};
}

}  // namespace octopir::cli
