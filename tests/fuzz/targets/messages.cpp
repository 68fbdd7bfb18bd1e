// What passes between a client and its servers, in the formats of docs/formats/messages.md.
#include "base/text.hpp"
#include "client/session.hpp"
#include "protocol/message_file.hpp"
#include "schemes/registry.hpp"
#include "tests/fuzz/samples.hpp"
#include "tests/fuzz/target.hpp"
#include "tests/support/desk.hpp"

namespace octopir::fuzz {
namespace {

void ignore(std::string_view /*warning*/) {}

/// The numbers of a directory's head, then a scheme's parameters. All the digests are made to suit.
void run_terms(Draw& input) {
  const Bytes head = forged_head(input.take(kHeadNumberBytes), {});
  const ByteView parameters = input.rest();
  const Digest database = seal_of(head);
  const std::string named = fmt::format("octopir-fingerprint 1\ndatabase {}\n", hex(database));
  const Bytes message =
      seal(Kind::terms, {database, sha256(joined({bytes_of(named), parameters}))},
           {Sized{parameters}, Sized{head}, ByteView(database), ByteView(database)});

  refusing_only_as(Status::bad_input, [&] {
    const Terms terms = read_terms(message, "terms", accepting_weak(Settings()));
    const Profile& profile = terms.scheme.profile;
    require_affordable(terms, {});
    require(std::max({profile.query_bytes, profile.reply_bytes, profile.hint_bytes,
                      terms.head.shape().block_bytes}) <= kDefaultClientBytes,
            "a client that agrees can hold the messages");
    require(profile.security.weakness.empty() ||
                is_refused([&] { read_terms(message, "terms", Settings()); }),
            "a weak scheme needs the user's consent");
  });
}

std::vector<Bytes> terms_seeds() {
  std::vector<Bytes> seeds;
  for (const Settings& settings : sample_schemes()) {
    const DatabaseFile database(sample_databases()[seeds.size() % sample_databases().size()]);
    const Scheme scheme =
        make_scheme({database.shape().blocks, database.shape().block_bytes}, settings);
    seeds.push_back(joined({ByteView(publish_head(database)).first(kHeadNumberBytes),
                            bytes_of(parameters_text(scheme.profile))}));
  }
  return seeds;
}

/// The files of one lookup by `goldberg`, and the commands that read them.
struct Files {
  explicit Files(const fs::path& path) : database(path) {
    wishes.set("scheme.name", {{std::string("goldberg")}, "fuzz"});
    const Shape& shape = database.shape();
    const Scheme scheme = make_scheme({shape.blocks, shape.block_bytes}, wishes);
    published = make_publication(database, scheme.profile, {});
    const Session session = prepared(published.terms, published.directory);
    const Inquiry inquiry = ask(session);
    const Errands errands = inquiry.errands();
    for (const Errand& errand : errands.list) queries.push_back(copy_of(errand.query));
    secret = copy_of(session.save(inquiry).reveal());
    for (const Bytes& message : queries) replies.push_back(answer(message));
  }

  Session prepared(ByteView terms, ByteView directory) const {
    File file =
        File::for_reading(scratch_file("public", joined({terms, directory, published.hint})));
    Session session(Informant::public_file, {"public"}, {wishes});
    while (const auto errands = session.next_errands()) {
      session.take({{.message = read_message(file, errands->kind, errands->most_bytes)}}, ignore);
    }
    return session;
  }

  Inquiry ask(const Session& session) const {
    const octopir::Target target = database.header().has_keys() ? octopir::Target{.key = kSampleKey}
                                                                : octopir::Target{.index = 0};
    return session.ask({&target, 1}, ignore);
  }

  Bytes answer(ByteView bytes) const {
    const Bytes message = read_only_message(scratch_file("query", bytes), Kind::query, kMiB);
    const Scheme scheme = scheme_of_query(message, "query", database, Settings());
    const Wire wire(database.digest(), database.shape(), scheme.profile);
    const Wire::Order order = wire.read_query(message, "query");
    Bytes payload(database.shape().payload_bytes());
    database.load(0, payload);
    return wire.write_reply(order, answer_locally(scheme, order.queries, payload));
  }

  void decode(ByteView saved, ByteView first_reply) const {
    const auto [session, inquiry] = Session::resume(
        read_only_message(scratch_file("secret", saved), Kind::secret, kMiB), "secret", ignore);
    std::vector<Arrival> arrivals;
    arrivals.reserve(replies.size());
    for (const Bytes& reply : replies) arrivals.push_back({.message = reply});
    arrivals[0].message = read_only_message(scratch_file("reply", first_reply), Kind::reply, kMiB);
    // The other replies are enough, so a refusal of the first is a warning.
    session
        .finish(inquiry, std::move(arrivals),
                [](std::string_view warning) { fail(Status::bad_reply, "{}", warning); })
        .record();
  }

  /// Gives the saved lookup inside a secret the digest that suits it.
  void reseal_lookup(ByteSpan message) const {
    const u64 start = kHeaderBytes + 16 + published.terms.size() + queries.size() * sizeof(Digest);
    if (message.size() < start + 2 * sizeof(Digest)) return;
    const ByteSpan saved = message.subspan(start, message.size() - start - 2 * sizeof(Digest));
    const Shape& shape = database.shape();
    const std::string context = fmt::format("goldberg {} {} {}\n", layout_of(shape).name(),
                                            shape.blocks, shape.block_bytes);
    std::ranges::copy(sha256(joined({bytes_of(context), saved})), saved.end());
  }

  DatabaseFile database;
  Settings wishes;
  Publication published;
  std::vector<Bytes> queries;
  Bytes secret;
  std::vector<Bytes> replies;
};

constexpr std::array kKinds{Kind::terms, Kind::directory, Kind::query, Kind::reply, Kind::secret};

/// A sample database, which file of a lookup to change, whether to seal it again, then the changes.
void run_message(Draw& input) {
  static std::map<fs::path, Files> made;
  const fs::path& path = input.one_of(sample_databases());
  const Files& files = made.try_emplace(path, path).first->second;
  const Kind kind = input.one_of(kKinds);
  const bool forged = input.flag();
  bool changed = false;
  const auto maybe_changed = [&](Kind which, const Bytes& sound) {
    if (which != kind) return sound;
    Bytes message = input.edited(sound, true);
    if (forged && kind == Kind::secret) files.reseal_lookup(message);
    if (forged) test::reseal(message);
    changed = message != sound;
    return message;
  };

  if (kind == Kind::query) {
    files.answer(maybe_changed(kind, files.queries[0]));
  } else if (kind == Kind::reply || kind == Kind::secret) {
    files.decode(maybe_changed(Kind::secret, files.secret),
                 maybe_changed(Kind::reply, files.replies[0]));
  } else {
    files.ask(files.prepared(maybe_changed(Kind::terms, files.published.terms),
                             maybe_changed(Kind::directory, files.published.directory)));
  }
  require(forged || !changed, "damage is noticed");
}

std::vector<Bytes> message_seeds() {
  std::vector<Bytes> seeds;
  for (u8 sample = 0; sample < static_cast<u8>(sample_databases().size()); ++sample) {
    for (u8 kind = 0; kind < static_cast<u8>(kKinds.size()); ++kind)
      seeds.push_back(joined({Bytes{sample, kind, 1}, kIdleEdit}));
  }
  return seeds;
}

}  // namespace

std::vector<Target> message_targets() {
  return {{"terms", run_terms, terms_seeds}, {"message", run_message, message_seeds}};
}

}  // namespace octopir::fuzz
