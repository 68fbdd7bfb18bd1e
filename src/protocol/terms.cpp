#include "protocol/terms.hpp"

#include "protocol/parameters.hpp"

namespace octopir {
namespace {

/// The head ends in the digest that it proves.
Subject subject_of(ByteView head, const Profile& profile) {
  return {seal_of(head), fingerprint(seal_of(head), profile)};
}

}  // namespace

Publication make_publication(const Directory& directory, const Profile& profile, ByteView hint) {
  const Subject subject = subject_of(publish_head(directory), profile);
  Publication made{.directory = seal(Kind::directory, subject, {ByteView(publish_body(directory))}),
                   .hint = seal(Kind::hint, subject, {hint})};
  made.terms = write_terms(directory, profile, seal_of(made.directory), seal_of(made.hint));
  return made;
}

Bytes write_terms(const Directory& directory, const Profile& profile, const Digest& directory_seal,
                  const Digest& hint_seal) {
  const Bytes head = publish_head(directory);
  return seal(Kind::terms, subject_of(head, profile),
              {Sized{bytes_of(parameters_text(profile))}, Sized{head}, ByteView(directory_seal),
               ByteView(hint_seal)});
}

Terms read_terms(ByteView message, const std::string& origin, const Settings& wishes) {
  Opened opened(message, Kind::terms, origin);
  const std::string_view parameters = text_of(opened.sized());
  const DirectoryHead head = open_head(opened.sized(), origin);
  opened.require({head.digest, opened.subject().fingerprint});
  const Digest directory_seal = opened.digest();
  const Digest hint_seal = opened.digest();
  opened.finish();

  Scheme scheme = rebuild_scheme(opened, head.shape(), parameters, wishes);
  const Wire wire(head.digest, head.shape(), scheme.profile);
  const u64 hint_bytes = scheme.profile.hint_bytes;
  return {.message = copy_of(message),
          .origin = origin,
          .head = head,
          .scheme = std::move(scheme),
          .wire = wire,
          .directory = {Kind::directory, "directory", head.body_bytes(), directory_seal},
          .hint = {Kind::hint, "hint", hint_bytes, hint_seal}};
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
