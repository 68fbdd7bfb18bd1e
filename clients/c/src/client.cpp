// Lookups over libcurl, as `octopir get` makes them.
#include "boundary.hpp"
#include "lookup.hpp"
#include "net/servers.hpp"
#include "options.hpp"

using namespace octopir;
using namespace octopir::c;

struct octopir_client {
  Servers servers;

  void run(octopir_lookup& lookup) {
    lookup.begin();
    if (lookup.targets.empty()) {
      lookup.findings.emplace(*servers.ready(keep_warning), lookup.targets, LookupResults{});
      return;
    }
    Servers::Answered answered = servers.look_up(lookup.targets, keep_warning);
    const std::shared_ptr<const Session> session = answered.session;
    lookup.findings.emplace(*session, lookup.targets, std::move(answered));
  }
};

namespace {

RemoteOptions transport_in(Options& options) {
  RemoteOptions remote{.progress = false};
  remote.authority = options.take("ca");
  remote.token_files = options.take_each("token-file");
  remote.tokens = options.take_each("token");
  const auto seconds = options.take_typed("timeout").integer("timeout", 1, 1'000'000);
  remote.timeout_seconds = seconds.value_or(remote.timeout_seconds);
  for (const auto& [name, flag] :
       {std::pair{"cache", &remote.cache}, {"keep-connections", &remote.keep_connections}}) {
    *flag = options.take_typed(name).flag(name).value_or(*flag);
  }
  return remote;
}

}  // namespace

octopir_status octopir_client_open(const char* const* urls, const char* const* options,
                                   octopir_client** client) {
  return guarded([&] {
    given(client, "client") = nullptr;
    Options all(options);
    const RemoteOptions remote = transport_in(all);
    *client = new octopir_client{{given_servers(urls), remote, std::move(all).wishes()}};
  });
}

void octopir_client_close(octopir_client* client) { delete client; }

octopir_status octopir_client_run(octopir_client* client, octopir_lookup* lookup) {
  return guarded([&] { given(client, "client").run(given(lookup, "lookup")); });
}

octopir_status octopir_get(octopir_client* client, const void* key, size_t key_size, char** record,
                           size_t* size) {
  return guarded([&] {
    given(record, "record") = nullptr;
    given(size, "size") = 0;
    octopir_lookup lookup;
    lookup.add({.key = std::string(text_of(given_bytes(key, key_size, "key")))});
    given(client, "client").run(lookup);
    const ByteView found = lookup.record(0);
    *record = static_cast<char*>(handed_over(found));
    *size = found.size();
  });
}
