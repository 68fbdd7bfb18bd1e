#include <csignal>

#include "base/log.hpp"
#include "cli/lookup_arguments.hpp"
#include "mpi/launch.hpp"
#include "serve/server.hpp"
#include "study/case.hpp"

namespace octopir::cli {
namespace {

constexpr const char* kServedScheme = "inspire";
constexpr u64 kMostSeconds = 1'000'000;

struct ServeArguments {
  fs::path database;
  SchemeArguments scheme;
  ServerOptions server;
};

void declare(const Parser& parser, ServeArguments& a) {
  HttpOptions& http = a.server.http;
  QueueLimits& queue = a.server.queue;
  parser.text("database", a.database, "DB.h5", "The database").required();
  a.scheme.declare(parser, describe_default(kServedScheme));
  parser.text("--listen", a.server.listen, "HOST:PORT",
              fmt::format("Port 0 takes a free one (default {})", a.server.listen));
  const Argument chain = parser.text("--cert", http.certificate, "PEM", "The certificate chain");
  const Argument key = parser.text("--private-key", http.private_key, "PEM", "Its key");
  chain.needs(key);
  key.needs(chain);
  parser.flag("--allow-plain-http", http.allow_plain, "Do without TLS off loopback, behind a proxy")
      .excludes(chain);
  parser.text("--token-file", a.server.token_file, "FILE", "The bearer token that clients need");
  parser.texts("--allow-origin", http.origins, "ORIGIN",
               "Let pages from there ask, as https://example.org, or * (default none)");
  parser.flag("--watch", a.server.watch, "Load DB.h5 again whenever it changes, as on SIGHUP");
  parser.number("--keep", a.server.keep_seconds, {0, kMostSeconds + 1},
                fmt::format("Seconds for which the old version is still answered (default {})",
                            a.server.keep_seconds));
  parser.number("--pass-timeout", a.server.pass_seconds, {1, kMostSeconds + 1},
                fmt::format("Seconds after which a pass ends the job with status 4 (default {})",
                            a.server.pass_seconds));
  parser.number("--queue", queue.length, {1, kMaxConnections + 1},
                fmt::format("Lookups that may wait (default {})", queue.length));
  parser.number("--queue-timeout", queue.wait_seconds, {1, kMostSeconds + 1},
                fmt::format("Seconds for which one may wait (default {})", queue.wait_seconds));
  parser.number("--timeout", http.timeout_seconds, {1, 3601},
                fmt::format("Seconds that a client may stall (default {})", http.timeout_seconds));
}

Status serve_on(const ServeArguments& arguments, const World& world) {
  ServerOptions options = arguments.server;
  Settings settings;
  world.ranks.agree([&] {
    std::vector<std::string> allowed = kServerKeys;
    allowed.emplace_back("query.batch");
    settings = arguments.scheme.choosing("serve", allowed, kServedScheme);
    options.queue.batch =
        settings.integer("query.batch", 1, kMaxBatch).value_or(options.queue.batch);
  });
  serve(world, {arguments.database, settings}, options);
  return Status::done;
}

Status serve(const ServeArguments& arguments) {
  stamp_log();
  // The file has yet to be opened, so there is nothing to reload.
  for (const int signal : {SIGHUP, SIGUSR2}) std::signal(signal, SIG_IGN);
  return run_on_ranks(std::bind_front(serve_on, arguments), Callers::any_thread);
}

}  // namespace

Command serve_command() {
  return {"serve", "Answer queries over HTTPS, as one server",
          "mpirun -np 4 octopir serve zones.h5 --listen 0.0.0.0:8450 --cert cert.pem "
          "--private-key key.pem",
          with_arguments(declare, serve)};
}

}  // namespace octopir::cli
