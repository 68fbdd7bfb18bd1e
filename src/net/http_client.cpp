#include "net/http_client.hpp"

#include <curl/curl.h>
#include <strings.h>

#include <algorithm>
#include <array>
#include <list>

#include "base/log.hpp"
#include "base/text.hpp"
#include "client/refusal.hpp"
#include "net/connections.hpp"
#include "net/credentials.hpp"

namespace octopir {
namespace {

/// A download that stays slower than this for as long as the client's patience is given up.
constexpr long kLowestBytesPerSecond = 1024;

/// Starts its clock with the first byte, so that waiting for a server is not shown as a download.
struct LazyProgress {
  std::string activity;
  u64 total_bytes = 0;
  std::optional<Progress> shown;

  void advance(u64 bytes) {
    if (activity.empty()) return;
    if (!shown) shown.emplace(activity, total_bytes);
    shown->advance(bytes);
  }
};

class Transfer {
 public:
  Transfer(CURLM* connections, const HttpRequest& request, const std::optional<fs::path>& authority,
           Patience patience, LazyProgress& progress)
      : connections_(connections), request_(request), progress_(progress) {
    const Endpoint& endpoint = *request.endpoint;
    set(CURLOPT_URL, (endpoint.url.text + request.route).c_str());
    set(CURLOPT_FOLLOWLOCATION, 0L);
    set(CURLOPT_SSL_VERIFYPEER, 1L);
    set(CURLOPT_SSL_VERIFYHOST, 2L);
    set(CURLOPT_SSLVERSION, long{CURL_SSLVERSION_TLSv1_2});
    const auto seconds = static_cast<long>(patience.seconds);
    if (patience.while_it_flows) {
      set(CURLOPT_CONNECTTIMEOUT, seconds);
      set(CURLOPT_LOW_SPEED_LIMIT, kLowestBytesPerSecond);
      set(CURLOPT_LOW_SPEED_TIME, seconds);
    } else {
      set(CURLOPT_TIMEOUT, seconds);
    }
    if (request.from > 0) set(CURLOPT_RANGE, fmt::format("{}-", request.from).c_str());
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_TCP_KEEPALIVE, 1L);
    set(CURLOPT_ERRORBUFFER, reason_.data());
    set(CURLOPT_PRIVATE, this);
    set(CURLOPT_WRITEFUNCTION, on_body);
    set(CURLOPT_WRITEDATA, this);
    set(CURLOPT_HEADERFUNCTION, on_header);
    set(CURLOPT_HEADERDATA, this);
    if (endpoint.url.loopback) set(CURLOPT_PROXY, "");  // a proxy would see plain HTTP
    if (authority) {
      set(CURLOPT_CAINFO, authority->c_str());
      curl_easy_setopt(handle_.get(), CURLOPT_CAPATH, nullptr);  // not every TLS library has one
    }
    if (!endpoint.token.empty()) add_header("Authorization: Bearer " + endpoint.token);
    if (request.body) {
      add_header("Content-Type: application/octet-stream");
      set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body->size()));
      set(CURLOPT_POSTFIELDS, request.body->data());
      // libcurl sends a request again if a used connection closes, if HTTP/2 refuses its stream, or
      // if the server refuses the header Expect.
      add_header("Expect:");
      set(CURLOPT_PREREQFUNCTION, before_sending);
      set(CURLOPT_PREREQDATA, this);
      set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
    }
    set(CURLOPT_HTTPHEADER, headers_.get());
    if (curl_multi_add_handle(connections_, handle_.get()) != CURLM_OK) throw std::bad_alloc();
  }
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer() { curl_multi_remove_handle(connections_, handle_.get()); }

  /// Returns whether it succeeded.
  bool end(CURLcode code) {
    code_ = code;
    return code == CURLE_OK && is_welcome();
  }

  int socket() const { return info<curl_socket_t>(CURLINFO_ACTIVESOCKET); }

  HttpResult result() && {
    result_.status = status();
    if (code_ != CURLE_OK || !is_welcome()) {
      result_.failure = failure();
      if (overflowed_ || !is_welcome()) result_.body.clear();
      return std::move(result_);
    }
    if (info<long>(CURLINFO_PRIMARY_PORT) == request_.endpoint->url.port) {
      result_.peer =
          fmt::format("{} {}", info<const char*>(CURLINFO_PRIMARY_IP), request_.endpoint->url.port);
    }
    return std::move(result_);
  }

 private:
  template <class Value>
  void set(CURLoption option, Value value) {
    if (const CURLcode code = curl_easy_setopt(handle_.get(), option, value); code != CURLE_OK) {
      fail(Status::environment, "libcurl refuses an option: {}", curl_easy_strerror(code));
    }
  }

  template <class Value>
  Value info(CURLINFO which) const {
    Value value{};
    curl_easy_getinfo(handle_.get(), which, &value);
    return value;
  }

  unsigned status() const { return static_cast<unsigned>(info<long>(CURLINFO_RESPONSE_CODE)); }
  bool is_the_rest() const { return status() == kPartialContent && request_.from > 0; }
  bool is_welcome() const { return status() == 200 || is_the_rest(); }

  void add_header(const std::string& line) {
    headers_.reset(curl_slist_append(headers_.release(), line.c_str()));
    if (!headers_) throw std::bad_alloc();
  }

  static int before_sending(void* context, char* /*to*/, char* /*from*/, int /*port*/,
                            int /*own*/) {
    const bool again = std::exchange(static_cast<Transfer*>(context)->sent_, true);
    return again ? CURL_PREREQFUNC_ABORT : CURL_PREREQFUNC_OK;
  }

  /// Anything but the count that was given stops the transfer.
  static size_t on_body(char* data, size_t /*one*/, size_t count, void* context) try {
    auto& self = *static_cast<Transfer*>(context);
    Bytes& body = self.result_.body;
    const u64 most_bytes =
        self.is_welcome() ? self.request_.most_bytes - (self.is_the_rest() ? self.request_.from : 0)
                          : kMostExcuseBytes;
    const u64 taken = std::min(count, most_bytes - std::min(most_bytes, body.size()));
    body.reserve(most_bytes);
    append(body, bytes_of({data, taken}));
    self.overflowed_ = taken < count;
    self.progress_.advance(taken);
    return taken;
  } catch (const std::exception&) {
    return 0;
  }

  static size_t on_header(char* data, size_t /*one*/, size_t count, void* context) {
    static const std::string name = fmt::format("{}: ", kInstanceHeader);
    if (count > name.size() && strncasecmp(data, name.c_str(), name.size()) == 0) {
      static_cast<Transfer*>(context)->result_.instance.assign(data + name.size(), data + count);
    }
    return count;
  }

  Error failure() const {
    const auto error = [&](Status kind, const std::string& why) {
      return Error(kind, fmt::format("{}: {}", request_.endpoint->url.text, why));
    };
    const u64 query_bytes = request_.body.value_or(ByteView()).size();
    if (const long tunnel = info<long>(CURLINFO_HTTP_CONNECTCODE); tunnel >= 300) {
      return error(Status::environment,
                   fmt::format("HTTP {} from the proxy that https_proxy names: {}", tunnel,
                               meaning_of(static_cast<unsigned>(tunnel), query_bytes)));
    }
    if (status() > 200 && !is_welcome()) {
      const char* type = info<const char*>(CURLINFO_CONTENT_TYPE);
      return http_refusal(request_.endpoint->url.text, status(), request_.route,
                          type == nullptr ? "" : type, result_.body, query_bytes);
    }
    if (overflowed_) {
      return error(Status::bad_reply,
                   fmt::format("it sent more than the {} that {} may have",
                               counted(request_.most_bytes, "byte"), request_.route));
    }
    if (code_ == CURLE_ABORTED_BY_CALLBACK) {
      return error(Status::environment, "the connection closed without a reply; check the server");
    }
    if (!code_) return error(Status::environment, "no answer, long after the other servers'");
    const char* remedy = code_ == CURLE_PEER_FAILED_VERIFICATION ? "check the URL and --ca"
                         : code_ == CURLE_OPERATION_TIMEDOUT     ? "check the server and --timeout"
                         : code_ == CURLE_SSL_CONNECT_ERROR
                             ? "if the server has no --cert, use http://"
                             : "check the URL and the server";
    const char* reason = reason_[0] != '\0' ? reason_.data() : curl_easy_strerror(*code_);
    return error(Status::environment, fmt::format("{}; {}", reason, remedy));
  }

  CURLM* connections_;
  const HttpRequest& request_;
  LazyProgress& progress_;
  std::array<char, CURL_ERROR_SIZE> reason_{};
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers_{nullptr, curl_slist_free_all};
  std::unique_ptr<CURL, void (*)(CURL*)> handle_{curl_easy_init(), curl_easy_cleanup};
  std::optional<CURLcode> code_;
  bool sent_ = false;
  bool overflowed_ = false;
  HttpResult result_;
};

/// Ends the transfers that libcurl has finished, and counts those that succeeded.
u64 collect_finished(CURLM* connections) {
  u64 succeeded = 0;
  int left = 0;
  while (const CURLMsg* message = curl_multi_info_read(connections, &left)) {
    void* transfer = nullptr;
    curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &transfer);
    succeeded += static_cast<Transfer*>(transfer)->end(message->data.result) ? 1 : 0;
  }
  return succeeded;
}

}  // namespace

HttpClient::HttpClient(std::optional<fs::path> authority)
    : authority_(std::move(authority)), spares_(std::make_shared<SpareConnections>()) {
  if (authority_) read_pem(*authority_);
  if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK) {
    fail(Status::environment, "libcurl could not start");
  }
  hang_up();
}

void HttpClient::hang_up() { connections_ = std::make_shared<Connections>(); }

void HttpClient::take_spares() { connections_ = spares_->take(); }

void HttpClient::set_aside() {
  spares_->put(std::exchange(connections_, std::make_shared<Connections>()));
}

std::vector<HttpResult> HttpClient::exchange(std::span<const HttpRequest> requests,
                                             Patience patience, const std::string& activity) const {
  CURLM* connections = connections_->handle();
  LazyProgress progress{activity};
  std::list<Transfer> transfers;
  for (const HttpRequest& request : requests) {
    progress.total_bytes += request.most_bytes - request.from;
    transfers.emplace_back(connections, request, authority_, patience, progress);
  }

  const Stopwatch clock;
  double last_call = std::numeric_limits<double>::infinity();
  for (u64 succeeded = 0; clock.seconds() < last_call;) {
    int running = 0;
    if (const CURLMcode code = curl_multi_perform(connections, &running); code != CURLM_OK) {
      fail(Status::environment, "libcurl failed: {}", curl_multi_strerror(code));
    }
    succeeded += collect_finished(connections);
    if (running == 0) break;
    if (const double now = clock.seconds(); succeeded >= patience.enough) {
      last_call = std::min(last_call, now + std::max<double>(now, kGraceSeconds));
    }
    curl_multi_poll(connections, nullptr, 0, /*timeout_ms=*/200, nullptr);
  }

  std::vector<HttpResult> results;
  results.reserve(transfers.size());
  for (Transfer& transfer : transfers) {
    connections_->note_socket(transfer.socket());
    results.push_back(std::move(transfer).result());
  }
  return results;
}

}  // namespace octopir
