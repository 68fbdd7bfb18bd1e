#include "protocol/offer.hpp"

namespace octopir {
namespace {

constexpr u64 kSignatureTag = 1;

std::vector<MessageField> fields_of(const Offer::Shared& shared) {
  return {Sized{bytes_of(shared.parameters)}, Sized{shared.head}, ByteView(shared.directory_seal),
          ByteView(shared.hint_seal)};
}

Offer::Shared shared_in(Opened& message) {
  return {message.subject(), std::string(text_of(message.sized())), copy_of(message.sized()),
          message.digest(), message.digest()};
}

Bytes write_offer(const Offer& offer) {
  std::vector<MessageField> fields = fields_of(offer.shared);
  fields.emplace_back(u64{offer.limits.size()});
  for (const auto& [coded_size, most] : offer.limits) {
    fields.insert(fields.end(), {coded_size, most});
  }
  if (!offer.signature.empty()) fields.emplace_back(Tagged{kSignatureTag, offer.signature});
  return seal(Kind::offer, offer.shared.subject, fields);
}

Offer read_offer(ByteView message, const std::string& origin) {
  Opened opened(message, Kind::offer, origin);
  if (opened.subject().message_version == 1) opened.refuse("malformed: an offer of version 1");
  Offer offer{shared_in(opened)};
  for (u64 left = opened.number(); left > 0; --left) {
    const u64 coded_size = opened.number();
    offer.limits[coded_size] = opened.number();
  }
  if (offer.limits[0] == 0) opened.refuse("malformed: it takes no plain query");
  offer.signature = copy_of(opened.finish()[kSignatureTag]);
  return offer;
}

}  // namespace

std::vector<Offer> offers_in(ByteView terms, const std::string& origin) {
  Opened opened(terms, Kind::terms, origin);
  std::vector<Offer> offers;
  if (opened.subject().message_version == 1) {
    offers.push_back({shared_in(opened)});
  } else {
    for (u64 left = opened.number(); left > 0; --left) {
      offers.push_back(read_offer(opened.sized(), origin));
    }
    if (offers.empty()) opened.refuse("malformed: it lists no database");
    opened.require(offers.front().shared.subject);
  }
  opened.finish();
  return offers;
}

Bytes terms_listing(std::span<const Offer> offers) {
  const Offer::Shared& first = offers.front().shared;
  if (first.subject.message_version == 1) return seal(Kind::terms, first.subject, fields_of(first));
  std::vector<Bytes> messages(offers.size());
  std::vector<MessageField> fields{u64{offers.size()}};
  for (u64 i = 0; i < offers.size(); ++i) {
    messages[i] = write_offer(offers[i]);
    fields.emplace_back(Sized{messages[i]});
  }
  return seal(Kind::terms, first.subject, fields);
}

}  // namespace octopir
