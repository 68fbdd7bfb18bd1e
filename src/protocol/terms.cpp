#include "protocol/terms.hpp"

#include "protocol/parameters.hpp"

namespace octopir {
namespace {

Offer offer_of(const Directory& directory, const Profile& profile) {
  Bytes head = publish_head(directory);
  const Wire wire(seal_of(head), directory.shape(),
                  profile);  // it ends in the digest that it proves
  return {{wire.subject(), parameters_text(profile), std::move(head)},
          wire.limits(),
          directory.signature()};
}

}  // namespace

Publication make_publication(const Directory& directory, const Profile& profile, ByteView hint) {
  const Subject subject = offer_of(directory, profile).shared.subject;
  Publication made{.directory = seal(Kind::directory, subject, {ByteView(publish_body(directory))}),
                   .hint = seal(Kind::hint, subject, {hint})};
  made.terms = write_terms(directory, profile, seal_of(made.directory), seal_of(made.hint));
  return made;
}

Bytes write_terms(const Directory& directory, const Profile& profile, const Digest& directory_seal,
                  const Digest& hint_seal) {
  Offer offer = offer_of(directory, profile);
  offer.shared.directory_seal = directory_seal;
  offer.shared.hint_seal = hint_seal;
  return terms_listing({&offer, 1});
}

Terms terms_of(const Offer& offer, const std::string& origin, const Settings& wishes) {
  const Offer::Shared& shared = offer.shared;
  const Bytes message = terms_listing({&offer, 1});
  const Opened opened(message, Kind::terms, origin);
  const DirectoryHead head = open_head(shared.head, origin);
  opened.require({head.digest, shared.subject.fingerprint, message_version_for(head.shape())});

  Scheme scheme = rebuild_scheme(opened, head.shape(), shared.parameters, wishes);
  Wire wire(head.digest, head.shape(), scheme.profile);
  wire.narrow(offer.limits);
  const u64 hint_bytes = scheme.profile.hint_bytes;
  return {.message = message,
          .origin = origin,
          .head = head,
          .scheme = std::move(scheme),
          .wire = wire,
          .directory = {Kind::directory, "directory", head.body_bytes(), shared.directory_seal},
          .hint = {Kind::hint, "hint", hint_bytes, shared.hint_seal},
          .signature = offer.signature};
}

Terms read_terms(ByteView message, const std::string& origin, const Settings& wishes) {
  return terms_of(offers_in(message, origin).front(), origin, wishes);
}

ByteView Terms::content_of(const Download& download, ByteView candidate,
                           const std::string& from) const {
  const Opened opened(candidate, download.kind, fmt::format("{}, the {}", from, download.name));
  opened.require(wire.subject());
  if (candidate.size() != download.message_bytes() || seal_of(candidate) != download.seal) {
    opened.refuse("not the one that the terms name; publish or fetch both again");
  }
  return candidate.subspan(kHeaderBytes, download.content_bytes);
}

}  // namespace octopir
