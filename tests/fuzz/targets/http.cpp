// What the server makes of any request, and the client of any response. Both ends are this
// process's own, on loopback.

#include <poll.h>
#include <unistd.h>

#include <future>

#include "base/text.hpp"
#include "net/http_client.hpp"
#include "net/sockets.hpp"
#include "serve/routes.hpp"
#include "tests/fuzz/samples.hpp"
#include "tests/fuzz/target.hpp"
#include "tests/support/desk.hpp"

namespace octopir::fuzz {
namespace {

/// Sends `bytes`, and returns all that the other end sends. Unless they are known to be `whole`, it
/// says that no more will come, so that nobody waits for the rest.
Bytes converse(int socket, ByteView bytes, bool whole = false) {
  if (socket < 0) fail_errno("cannot connect");
  send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
  if (!whole) shutdown(socket, SHUT_WR);
  Bytes heard;
  Bytes piece(4 * kKiB);
  for (ssize_t count = 0; (count = read(socket, piece.data(), piece.size())) > 0;) {
    append(heard, ByteView(piece).first(count));
  }
  close(socket);
  return heard;
}

/// The real routes over a database of each version. Its queue is closed, so a sound query gets a
/// 503.
struct SampleSite {
  SampleSite() {
    for (const fs::path& path : {sample_databases().back(), paged_samples().front()}) {
      const test::Desk desk(path, scheme_named("dpf"));
      versions.offer(std::make_shared<const Version>(
          Version{.digest = desk.database.digest(),
                  .profile = desk.scheme.profile,
                  .wire = desk.wire,
                  .publication = std::make_shared<const Publication>(desk.published)}));
    }
    queue.close();
  }

  Versions versions;
  Queue queue{QueueLimits{}};
  Metrics metrics{1};
  std::atomic<ServerPhase> phase = ServerPhase::ready;
  Routes routes{versions, queue, metrics, phase, "token"};
  HttpServer server{ListenAddress("127.0.0.1:0"),
                    {.origins = {"https://page.example"}, .memory_bytes = kMiB},
                    routes};
};

const SampleSite& site() {
  static const SampleSite only;
  return only;
}

std::string response_to(ByteView request, bool whole = false) {
  const ListenAddress address(site().server.url().substr(std::strlen("http://")));
  const int socket = ::socket(AF_INET, SOCK_STREAM, 0);
  if (connect(socket, reinterpret_cast<const sockaddr*>(&address.socket), address.socket_bytes) !=
      0) {
    fail_errno("cannot connect");
  }
  return std::string(text_of(converse(socket, request, whole)));
}

/// The bytes of a connection. The server may drop it when it sees its end.
void run_request(Draw& input) {
  const ByteView request = input.rest();
  const std::string response = response_to(request);
  require(response.empty() || response.starts_with("HTTP/1."), "a response is HTTP");
  require(response.find("octopirT") == std::string::npos ||
              text_of(request).find("token") != std::string::npos,
          "the terms need the token");
  require(response_to(bytes_of("GET /health HTTP/1.0\r\n\r\n"), true).ends_with("ready\n"),
          "the server lives on");
}

std::vector<Bytes> request_seeds() {
  const std::string head =
      "HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer token\r\nOrigin: https://page.example\r\n";
  std::vector<std::string> requests{
      "GET /v1/terms " + head + "\r\nHEAD /metrics " + head + "\r\n",
      "GET /v2/terms " + head + "\r\n",
      "OPTIONS /v1/answer " + head + "Access-Control-Request-Method: POST\r\n\r\n"};
  for (const HeldVersion& version : site().versions.all()) {
    const Wire& wire = version->wire;
    const auto path = [&](Kind kind) { return path_of({wire.version(), kind, version->digest}); };
    const std::vector<Query> queries(wire.queries(), {Bytes(version->profile.query_bytes)});
    const Bytes query = wire.write_query(0, queries);
    requests.push_back(
        fmt::format("GET {} {}Range: bytes=100-\r\n\r\n", path(Kind::directory), head));
    requests.push_back(fmt::format("POST {} {}Expect: 100-continue\r\nContent-Length: {}\r\n\r\n{}",
                                   path(Kind::reply), head, query.size(), text_of(query)));
    requests.push_back(
        fmt::format("POST {} {}Transfer-Encoding: chunked\r\n\r\n{:x}\r\n{}\r\n0\r\n\r\n",
                    path(Kind::reply), head, query.size(), text_of(query)));
  }
  std::vector<Bytes> seeds;
  seeds.reserve(requests.size());
  for (const std::string& request : requests) seeds.push_back(copy_of(bytes_of(request)));
  return seeds;
}

/// Whether to ask for a whole download, its rest or a reply; then the bytes of the response.
void run_response(Draw& input) {
  constexpr u64 kMostBytes = 16;
  const Listener listener = listen_on(ListenAddress("127.0.0.1:0"));
  const Endpoint endpoint{Url(fmt::format("http://127.0.0.1:{}", listener.port))};
  HttpRequest request{.endpoint = &endpoint, .route = "/route", .most_bytes = kMostBytes};
  const u8 way = input.byte() % 3;
  if (way == 1) request.from = 6;
  if (way == 2) request.body = bytes_of("query");

  // The listener goes with its one connection, so a second try would be refused at once.
  auto served = std::async(std::launch::async, [&listener, response = input.rest()] {
    pollfd waiting{listener.descriptor, POLLIN};
    poll(&waiting, 1, 60'000);
    const int socket = accept(listener.descriptor, nullptr, nullptr);
    close(listener.descriptor);
    converse(socket, response);
  });
  const HttpResult result = HttpClient(std::nullopt).exchange({&request, 1}, {60}, "").front();
  served.get();
  const u64 held = result.status == kPartialContent ? request.from : 0;
  require(held + result.body.size() <= kMostBytes, "no more is taken than was expected");
  if (result.failure) fail(Status::bad_reply, "{}", printable(result.failure->what()));
  require(result.status == 200 || held > 0, "only what was asked for succeeds");
}

std::vector<Bytes> response_seeds() {
  std::vector<Bytes> seeds;
  for (const std::string_view text :
       {"0HTTP/1.1 200 OK\r\nContent-Length: 16\r\nOctopir-Instance: 1f\r\n\r\nsixteen of these",
        "1HTTP/1.1 206 Rest\r\nContent-Range: bytes 6-15/16\r\nContent-Length: 10\r\n\r\nn of "
        "these",
        "2HTTP/1.1 100 Go on\r\n\r\nHTTP/1.1 200 OK\r\nTransfer-Encoding: "
        "chunked\r\n\r\n5\r\nreply\r\n0\r\n\r\n",
        "2HTTP/1.0 200 OK\r\nContent-Type: text/plain\r\n\r\nan excuse\n"})
    seeds.push_back(copy_of(bytes_of(text)));
  return seeds;
}

}  // namespace

std::vector<Target> http_targets() {
  return {{"request", run_request, request_seeds}, {"response", run_response, response_seeds}};
}

}  // namespace octopir::fuzz
