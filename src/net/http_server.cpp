#include "net/http_server.hpp"

#include <microhttpd.h>

#include <algorithm>
#include <atomic>
#include <csignal>

#include "base/error.hpp"
#include "base/text.hpp"
#include "net/credentials.hpp"
#include "net/origins.hpp"
#include "net/sockets.hpp"

namespace octopir {

/// One request, from its headers to the end of its response. A connection that waits for a
/// Responder is suspended, and libmicrohttpd leaves it alone until it is resumed.
struct Call {
  MHD_Connection* connection = nullptr;
  int socket = -1;
  std::optional<Admission> admission;
  Bytes body;
  u64 received_bytes = 0;
  u64 held_bytes = 0;  ///< of HttpOptions::memory_bytes
  std::optional<Response> response;
  Stopwatch clock;
};

namespace {

/// A refused body up to this size is read to its end, so that the client gets to see the refusal.
constexpr u64 kMostDiscardedBytes = 64 * kMiB;

int socket_of(MHD_Connection* connection) {
  return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

const char* header_of(MHD_Connection* connection, const char* name) {
  const char* value = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
  return value != nullptr ? value : "";
}

double seconds_for(u64 bytes) { return static_cast<double>(bytes) / kSlowestBytesPerSecond; }

void resume(Call* call) {
  if (!call->response) call->response = text_response(503, "the server is stopping");
  MHD_resume_connection(call->connection);
}

}  // namespace

Response text_response(unsigned status, std::string_view text) {
  return {status, copy_of(bytes_of(printable(text) + '\n')), "text/plain; charset=utf-8"};
}

Responder::Responder(Call* call) : call_(call, resume) {}

void Responder::send(Response response) {
  call_->response = std::move(response);
  call_.reset();
}

bool Responder::abandoned() const { return has_hung_up(call_->socket); }

class HttpServer::Daemon {
 public:
  Daemon(HttpOptions options, Site& site)
      : options_(std::move(options)), origins_(options_.origins), site_(site) {}

  u64 under_way() const { return under_way_; }

  /// Returns the port.
  u64 start(const ListenAddress& address) {
    const auto number = [](u64 value) { return static_cast<intptr_t>(value); };
    const auto callback = [](auto* function) { return reinterpret_cast<intptr_t>(function); };
    const u64 connections = make_room_for_connections(kMaxConnections);
    // Behind a proxy, all clients have one address.
    const bool proxied = address.loopback() || options_.allow_plain;
    std::vector<MHD_OptionItem> items{
        {MHD_OPTION_THREAD_POOL_SIZE, std::clamp(std::thread::hardware_concurrency() / 4, 2U, 8U)},
        {MHD_OPTION_CONNECTION_LIMIT, number(connections)},
        {MHD_OPTION_PER_IP_CONNECTION_LIMIT, number(proxied ? 0 : connections / 4)},
        {MHD_OPTION_CONNECTION_TIMEOUT, number(options_.timeout_seconds)},
        {MHD_OPTION_NOTIFY_CONNECTION, callback(on_connection), this},
        {MHD_OPTION_NOTIFY_COMPLETED, callback(on_completed), this}};
    // Not epoll: with it, libmicrohttpd 0.9.75 misses a hang-up that comes with a part of a
    // request, and keeps the connection and its memory until the timeout.
    unsigned flags = MHD_USE_POLL_INTERNAL_THREAD | MHD_ALLOW_SUSPEND_RESUME;
    if (options_.certificate) {
      certificate_ = read_pem(*options_.certificate);
      private_key_ = read_pem(options_.private_key.value());
      flags |= MHD_USE_TLS;
      items.push_back({MHD_OPTION_HTTPS_MEM_CERT, 0, certificate_.data()});
      items.push_back({MHD_OPTION_HTTPS_MEM_KEY, 0, private_key_.data()});
      items.push_back({MHD_OPTION_HTTPS_PRIORITIES, 0, protocols_.data()});
    }
    const Listener listener = listen_on(address);
    items.push_back({MHD_OPTION_LISTEN_SOCKET, listener.descriptor});
    items.push_back({MHD_OPTION_END});
    daemon_.reset(MHD_start_daemon(flags, 0, nullptr, nullptr, on_request, this, MHD_OPTION_ARRAY,
                                   items.data(), MHD_OPTION_END));
    if (daemon_) return listener.port;
    if (!options_.certificate || MHD_is_feature_supported(MHD_FEATURE_TLS) != MHD_YES) {
      fail(Status::environment,
           "libmicrohttpd could not start; it needs threads, and TLS built in");
    }
    fail(Status::bad_input,
         "cannot use {} with {}; give a certificate chain and its own key, with no passphrase",
         options_.certificate->string(), options_.private_key->string());
  }

 private:
  static void on_connection(void* self, MHD_Connection* connection, void** /*context*/,
                            MHD_ConnectionNotificationCode code) {
    auto& daemon = *static_cast<Daemon*>(self);
    if (code == MHD_CONNECTION_NOTIFY_CLOSED) return daemon.deadlines_.clear(socket_of(connection));
    daemon.give_time(socket_of(connection), 0);
  }

  /// Called for the headers, for each piece of the body, at its end, and again when resumed.
  static MHD_Result on_request(void* self, MHD_Connection* connection, const char* path,
                               const char* method, const char* /*version*/, const char* piece,
                               size_t* piece_bytes, void** context) try {
    auto& daemon = *static_cast<Daemon*>(self);
    if (*context == nullptr) {
      auto* call = new Call{.connection = connection, .socket = socket_of(connection)};
      *context = call;
      ++daemon.under_way_;
      return daemon.begin(
          *call,
          {method, path, header_of(connection, "Authorization"), header_of(connection, "Range"),
           std::strtoull(header_of(connection, "Content-Length"), nullptr, 10)});
    }
    Call& call = *static_cast<Call*>(*context);
    if (*piece_bytes == 0) return daemon.end(call);
    return daemon.add(call, bytes_of({piece, std::exchange(*piece_bytes, 0)}));
  } catch (const std::exception&) {
    return MHD_NO;
  }

  static void on_completed(void* self, MHD_Connection* /*connection*/, void** context,
                           MHD_RequestTerminationCode code) {
    auto& daemon = *static_cast<Daemon*>(self);
    const std::unique_ptr<Call> call(static_cast<Call*>(std::exchange(*context, nullptr)));
    if (!call) return;
    daemon.held_bytes_ -= call->held_bytes;
    daemon.give_time(call->socket, 0);
    const bool sent = call->response && code == MHD_REQUEST_TERMINATED_COMPLETED_OK;
    daemon.site_.finished(call->admission.has_value(), sent ? call->response->status : 0,
                          call->clock.seconds());
    --daemon.under_way_;
  }

  MHD_Result begin(Call& call, const RequestHead& head) {
    give_time(call.socket, 0);
    const u64 stated = head.body_bytes;
    const bool preflight = head.method == "OPTIONS" &&
                           *header_of(call.connection, "Access-Control-Request-Method") != '\0';
    auto decision =
        preflight ? origins_.preflight(header_of(call.connection, "Origin")) : site_.admit(head);
    if (auto* response = std::get_if<Response>(&decision)) {
      call.response = std::move(*response);
      const bool waits = *header_of(call.connection, "Expect") != '\0';
      return waits || stated > kMostDiscardedBytes ? respond(call) : MHD_YES;
    }
    call.admission = std::get<Admission>(std::move(decision));
    if (stated <= call.admission->body_bytes) return MHD_YES;
    call.response = too_large(call);
    return respond(call);
  }

  MHD_Result add(Call& call, ByteView piece) {
    deadlines_.extend(call.socket, seconds_for(piece.size()));
    call.received_bytes += piece.size();
    if (!call.response && call.received_bytes > call.admission->body_bytes) {
      call.response = too_large(call);
    }
    if (call.response || !hold(call, piece.size())) {
      return call.received_bytes <= kMostDiscardedBytes ? MHD_YES : MHD_NO;
    }
    call.body.reserve(call.admission->body_bytes);  // untouched, and so free, until bytes come
    append(call.body, piece);
    return MHD_YES;
  }

  MHD_Result end(Call& call) {
    if (call.response || !hold(call, call.admission->response_bytes)) return respond(call);
    deadlines_.clear(call.socket);
    const Bytes body = std::move(call.body);
    MHD_suspend_connection(call.connection);
    std::exchange(call.admission->receive, nullptr)(body, Responder(&call));
    return MHD_YES;
  }

  MHD_Result respond(Call& call) {
    Response& response = *call.response;
    origins_.share(response, header_of(call.connection, "Origin"));
    const auto body = std::visit([](const auto& bytes) { return ByteView(bytes); }, response.body);
    give_time(call.socket, body.size());
    const std::unique_ptr<MHD_Response, void (*)(MHD_Response*)> made(
        MHD_create_response_from_buffer(body.size(), const_cast<u8*>(body.data()),
                                        MHD_RESPMEM_PERSISTENT),
        MHD_destroy_response);
    if (!made) return MHD_NO;
    MHD_add_response_header(made.get(), "Content-Type", response.type);
    MHD_add_response_header(made.get(), "Cache-Control", "no-store");
    for (const auto& [name, value] : response.headers) {
      MHD_add_response_header(made.get(), name, value.c_str());
    }
    return MHD_queue_response(call.connection, response.status, made.get());
  }

  /// Sets memory aside for the call, or else gives it a refusal.
  bool hold(Call& call, u64 bytes) {
    const u64 two_like_it = 2 * (call.admission->body_bytes + call.admission->response_bytes);
    const u64 limit = options_.memory_bytes / (call.admission->yields ? 2 : 1);
    if (held_bytes_.fetch_add(bytes) + bytes <= std::max(limit, two_like_it)) {
      call.held_bytes += bytes;
      return true;
    }
    held_bytes_ -= bytes + std::exchange(call.held_bytes, 0);
    call.body = Bytes();
    call.response = text_response(503, "the server has no memory for more queries; try later");
    return false;
  }

  static Response too_large(const Call& call) {
    return text_response(
        413, fmt::format("a query here has {}; this one was made for another database or scheme",
                         counted(call.admission->body_bytes, "byte")));
  }

  void give_time(int socket, u64 bytes) {
    deadlines_.set(socket, static_cast<double>(options_.timeout_seconds) + seconds_for(bytes));
  }

  HttpOptions options_;
  Origins origins_;
  Site& site_;
  std::string certificate_;
  std::string private_key_;
  std::string protocols_ = "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1";
  std::atomic<u64> held_bytes_ = 0;
  std::atomic<u64> under_way_ = 0;
  Deadlines deadlines_;
  std::unique_ptr<MHD_Daemon, void (*)(MHD_Daemon*)> daemon_{nullptr, MHD_stop_daemon};
};

HttpServer::HttpServer(const ListenAddress& address, const HttpOptions& options, Site& site)
    : daemon_(std::make_unique<Daemon>(options, site)) {
  if (!address.loopback() && !options.certificate && !options.allow_plain) {
    fail(Status::bad_input,
         "--listen {} is not loopback, so it needs TLS; give --cert and --private-key, or behind a "
         "proxy that does TLS, --allow-plain-http",
         address.text);
  }
  std::signal(SIGPIPE, SIG_IGN);
  const u64 port = daemon_->start(address);
  url_ = fmt::format("{}://{}:{}", options.certificate ? "https" : "http", address.host, port);
}

HttpServer::~HttpServer() = default;

u64 HttpServer::under_way() const { return daemon_->under_way(); }

}  // namespace octopir
