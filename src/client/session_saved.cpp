// A session between asking and finishing, as the secret message.
#include <algorithm>

#include "client/session.hpp"

namespace octopir {

Secret as_secret(Bytes message) {
  Secret secret(message.size());
  std::ranges::copy(message, secret.reveal().begin());
  wipe(message);
  return secret;
}

Secret Session::save(const Inquiry& inquiry) const {
  std::vector<Digest> seals(terms_->scheme.profile.servers);
  for (const Inquiry::Sent& sent : inquiry.sent_) {
    if (sent.queries.begin > 0) {
      fail(Status::bad_input, "{}: that takes more queries than one message holds; ask for less",
           terms_->origin);
    }
    seals[sent.server] = sent.seal;
  }
  const Secret saved = inquiry.retrieval_.save();
  std::vector<MessageField> fields{Sized{terms_->message}};
  if (terms_->wire.version() > 1) fields.emplace_back(Sized{downloaded(Kind::directory)});
  for (const Digest& query : seals) fields.emplace_back(ByteView(query));
  fields.emplace_back(Sized{saved.reveal()});
  if (terms_->wire.version() == 1 && Retrieval::needs_directory(saved.reveal())) {
    fields.emplace_back(Sized{downloaded(Kind::directory)});
  }
  return as_secret(seal(Kind::secret, terms_->wire.subject(), fields));
}

std::pair<Session, Inquiry> Session::resume(ByteView secret, const std::string& origin,
                                            const Warn& warn) {
  Opened opened(secret, Kind::secret, origin);
  Terms read = read_terms(opened.sized(), origin, accepting_weak(Settings()));
  read.wire = read.wire.for_files();
  Session session(Informant::one_server, {}, {Settings()});
  session.terms_ = std::make_unique<Terms>(std::move(read));
  const Terms& terms = *session.terms_;
  opened.require(terms.wire.subject());
  warn_if_weak(terms.scheme.profile, warn);

  const auto read_directory = [&] {
    session.take_download(terms.directory, {.origin = origin, .message = copy_of(opened.sized())});
  };
  if (terms.wire.version() > 1) read_directory();
  std::vector<Digest> seals(terms.scheme.profile.servers);
  for (Digest& query : seals) query = opened.digest();
  const ByteView saved = opened.sized();
  if (terms.wire.version() == 1 && Retrieval::needs_directory(saved)) read_directory();
  opened.finish();

  Inquiry inquiry(terms, session.directory_ != nullptr
                             ? Retrieval::restored(terms, session.directory(), saved, origin)
                             : Retrieval(terms.scheme, terms.head.shape(), saved, origin));
  for (const Digest& query : seals) {
    inquiry.sent_.push_back({inquiry.sent_.size(), {0, inquiry.retrieval_.queries()}, query});
  }
  return {std::move(session), std::move(inquiry)};
}

}  // namespace octopir
