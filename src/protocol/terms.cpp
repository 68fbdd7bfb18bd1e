#include "protocol/terms.hpp"

#include "base/text.hpp"
#include "protocol/parameters.hpp"
#include "store/database_file.hpp"

namespace octopir {
namespace {

u64 limit_in(const Settings& wishes) {
  return wishes.byte_count("run.memory_bytes", 1).value_or(kDefaultClientBytes);
}

}  // namespace

Publication make_publication(const DatabaseFile& database, const Profile& profile, ByteView hint) {
  const Subject subject = Wire(database.digest(), database.shape(), profile).subject();
  Publication made{.directory = seal(Kind::directory, subject, {ByteView(publish_body(database))}),
                   .hint = seal(Kind::hint, subject, {hint})};
  made.terms = seal(Kind::terms, subject,
                    {Sized{bytes_of(parameters_text(profile))}, Sized{publish_head(database)},
                     ByteView(seal_of(made.directory)), ByteView(seal_of(made.hint))});
  return made;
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

void Terms::require_affordable(const Settings& wishes) const {
  const u64 limit = limit_in(wishes);
  const u64 servers = scheme.profile.servers;
  u64 left = limit;
  for (const auto& [count, bytes] : {std::pair{u64{1}, directory.content_bytes},
                                     {1, hint.content_bytes},
                                     {servers, wire.query_message_bytes()},
                                     {servers, wire.reply_message_bytes()}}) {
    if (bytes > left / count) {
      fail(Status::bad_input,
           "{}: a lookup takes a directory of {}, a hint of {}, and for each server a query of {} "
           "and a reply of {}; that is past the limit of {}, which --set run.memory_bytes raises",
           origin, human_bytes(directory.content_bytes), human_bytes(hint.content_bytes),
           human_bytes(wire.query_message_bytes()), human_bytes(wire.reply_message_bytes()),
           human_bytes(limit));
    }
    left -= count * bytes;
  }
}

void Terms::require_affordable(const Download& download, const Settings& wishes) const {
  if (download.content_bytes <= limit_in(wishes)) return;
  fail(Status::bad_input,
       "{}: its {} of {} is past the limit of {}, which --set run.memory_bytes raises", origin,
       download.name, human_bytes(download.content_bytes), human_bytes(limit_in(wishes)));
}

void Terms::check(const Download& download, ByteView candidate, const std::string& from) const {
  const Opened opened(candidate, download.kind, fmt::format("{}, the {}", from, download.name));
  opened.require(wire.subject());
  if (candidate.size() != download.message_bytes() || seal_of(candidate) != download.seal) {
    opened.refuse("not the one that the terms name; publish or fetch both again");
  }
}

PublishedDirectory Terms::open_directory(ByteView checked) const {
  return {head, copy_of(content_of(checked)), origin};
}

ByteView content_of(ByteView checked) {
  return checked.subspan(kHeaderBytes, checked.size() - kEnvelopeBytes);
}

Terms PublicFile::terms(const Settings& wishes) {
  return read_terms(read_message(file_, Kind::terms, kMaxTermsBytes), file_.name(), wishes);
}

Bytes PublicFile::download(const Terms& terms, const Download& download) {
  Bytes message = read_message(file_, download.kind, download.message_bytes());
  terms.check(download, message, file_.name());
  return message;
}

bool is_public_file(const fs::path& path) {
  std::error_code ignored;
  std::array<u8, 8> magic{};
  if (fs::is_regular_file(path, ignored)) File::for_reading(path).read(magic);
  return text_of(magic) == "octopirT";
}

}  // namespace octopir
