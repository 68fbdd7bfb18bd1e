#include "base/log.hpp"
#include "base/text.hpp"
#include "cli/lookup_arguments.hpp"
#include "mpi/launch.hpp"
#include "serve/host.hpp"

namespace octopir::cli {
namespace {

struct PublishArguments {
  fs::path database;
  SchemeArguments scheme;
  Output output{Content::published};
};

void declare(const Parser& parser, PublishArguments& a) {
  parser.text("database", a.database, "DB.h5", "The database").required();
  a.scheme.declare(parser, "see octopir schemes");
  a.output.declare(parser);
}

Status publish_on(const PublishArguments& arguments, const World& world) {
  Settings settings;
  world.ranks.agree([&] {
    settings = arguments.scheme.choosing("publish", kServerKeys, std::nullopt);
    if (world.ranks.leads()) arguments.output.check({arguments.database});
  });
  Host host(world, arguments.database, settings);
  Publication made = host.publish();
  world.ranks.on_leader([&] {
    Bytes all = std::move(made.terms);
    append(all, made.directory);
    append(all, made.hint);
    arguments.output.write(all);
    note(fmt::format("{}: {}, for {} with {}; each gets a query of {} and sends a reply of {}",
                     arguments.output.name(), human_bytes(all.size()), host.profile().name,
                     counted(host.profile().servers, "server"),
                     human_bytes(host.wire().query_message_bytes()),
                     human_bytes(host.wire().reply_message_bytes())));
  });
  return Status::done;
}

Status publish(const PublishArguments& arguments) {
  return run_on_ranks(std::bind_front(publish_on, arguments));
}

}  // namespace

Command publish_command() {
  return {"publish", "Write what a client needs to make queries: parameters, directory and hint",
          "octopir publish zones.h5 --scheme dpf -o zones.public",
          with_arguments(declare, publish)};
}

}  // namespace octopir::cli
