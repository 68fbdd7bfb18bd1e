#include "engine/routing/relay.hpp"

namespace octopir::routing {
namespace {

/// `count` strings that lie end to end.
Sinks strings_in(ByteSpan bytes, u64 count) {
  const u64 each = bytes.size() / count;
  Sinks strings(count);
  for (u64 i = 0; i < count; ++i) strings[i] = bytes.subspan(i * each, each);
  return strings;
}

Sources as_sources(const Sinks& strings) { return {strings.begin(), strings.end()}; }

/// The `wanted` part of strings that stand at `whole`.
template <class Strings>
Strings slices(Strings strings, Range whole, Range wanted) {
  for (auto& string : strings) string = string.subspan(wanted.begin - whole.begin, wanted.size());
  return strings;
}

}  // namespace

void Scratch::reserve(const Ranks& group, u64 wanted_bytes) {
  group.agree([&] {
    if (wanted_bytes > bytes().size()) pages_ = std::make_unique<Pages>(wanted_bytes);
  });
}

Relay::Relay(const Ranks& group, std::vector<Cargo> cargoes, Handler handler, ByteSpan scratch,
             Trouble& trouble)
    : rank_(group.rank()),
      cargoes_(std::move(cargoes)),
      handler_(std::move(handler)),
      scratch_(scratch),
      trouble_(trouble),
      messages_(group) {
  for (const Cargo& cargo : cargoes_) {
    for (const Step& step : cargo.route->steps()) ahead_.push_back({&cargo, &step});
  }
  if (!ahead_.empty()) start_step();
}

void Relay::advance() {
  while (!ahead_.empty() && messages_.are_through()) end_step();
}

void Relay::finish() {
  while (!ahead_.empty()) end_step();
}

void Relay::start_step() {
  const auto [cargo, step] = ahead_.front();
  for (const Leg& leg : step->arriving) {
    if (leg.peer != rank_) messages_.receive(leg.peer, mail_of(leg));
  }
  const u64 strings = cargo->strings;
  for (u64 packed = ~u64{0}; const Leg& leg : step->leaving) {
    const ByteSpan mail = mail_of(leg);
    if (std::exchange(packed, leg.place) != leg.place) {
      trouble_.attempt([&] { handler_(before(leg.bytes), strings_in(mail, strings), false); });
    }
    trouble_.any() ? messages_.send_excuse(leg.peer, mail) : messages_.send(leg.peer, mail);
  }
}

void Relay::end_step() {
  if (!messages_.wait()) trouble_.hear();
  trouble_.attempt([&] {
    const auto [cargo, step] = ahead_.front();
    for (const Leg& leg : step->arriving) {
      handler_(leg.peer == rank_ ? before(leg.bytes)
                                 : as_sources(strings_in(mail_of(leg), cargo->strings)),
               after(leg.bytes), leg.joins);
    }
  });
  ahead_.pop_front();
  if (!ahead_.empty()) start_step();
}

// The scratch has the mailbox, and then the stopovers of even and of odd hops.
ByteSpan Relay::mail_of(const Leg& leg) const {
  const u64 strings = ahead_.front().cargo->strings;
  return scratch_.subspan(strings * leg.place, strings * leg.bytes.size());
}

Sinks Relay::stopover(u64 hop, Range bytes) const {
  const Cargo& cargo = *ahead_.front().cargo;
  const Route& route = *cargo.route;
  const u64 start = route.mailbox_bytes() + hop % 2 * route.stopover_bytes(0);
  const ByteSpan room =
      scratch_.subspan(cargo.strings * start, cargo.strings * route.stopover_bytes(hop % 2));
  return slices(strings_in(room, cargo.strings), route.held(hop), bytes);
}

Sources Relay::before(Range bytes) const {
  const auto [cargo, step] = ahead_.front();
  if (step->hop > 0) return as_sources(stopover(step->hop, bytes));
  return slices(cargo->from, cargo->route->held(0), bytes);
}

Sinks Relay::after(Range bytes) const {
  const auto [cargo, step] = ahead_.front();
  if (step->hop + 1 < cargo->route->hops()) return stopover(step->hop + 1, bytes);
  return slices(cargo->into, cargo->route->held(step->hop + 1), bytes);
}

void copy_strings(const Sources& from, const Sinks& into) {
#pragma omp parallel for if (from.size() > 1 && from.size() * from.front().size() >= kMiB)
  for (u64 i = 0; i < from.size(); ++i) std::memcpy(into[i].data(), from[i].data(), from[i].size());
}

}  // namespace octopir::routing
