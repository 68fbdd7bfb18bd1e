// Paged databases as a client meets them: messages of version 2, signatures, directories and pages.
#include <openssl/pem.h>

#include "layout/columns.hpp"
#include "layout/proof.hpp"
#include "tests/fuzz/samples.hpp"
#include "tests/fuzz/target.hpp"
#include "tests/support/desk.hpp"

namespace octopir::fuzz {
namespace {

using test::Desk;
using test::ignore_warning;
using test::reseal;

/// The same in every run, so that a finding can be replayed.
const PrivateKey& publisher() {
  static const PrivateKey key = [] {
    const fs::path path = scratch_path("publisher.pem");
    const Digest seed = sha256(bytes_of("publisher"));
    const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> made(
        EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, nullptr, seed.data(), seed.size()),
        EVP_PKEY_free);
    const std::unique_ptr<BIO, decltype(&BIO_free)> file(BIO_new_file(path.c_str(), "w"), BIO_free);
    PEM_write_bio_PrivateKey(file.get(), made.get(), nullptr, nullptr, 0, nullptr, nullptr);
    BIO_flush(file.get());
    return PrivateKey(path);
  }();
  return key;
}

/// The messages of one lookup by `chor` in a signed database, and the steps that read them.
struct SignedLookup {
  explicit SignedLookup(const fs::path& path)
      : desk(path, scheme_named("chor")), offer(desk.offer()) {
    const Statement statement{desk.database.digest(), 1, "sample", 1, 0, publisher().public_key()};
    offer.signature = write_signature(statement, publisher().sign(bytes_of(statement.text())));
    terms = terms_listing({&offer, 1});
    const Session session = prepared(terms, desk.published.directory, {});
    memory = session.memory();
    const Inquiry inquiry = session.ask({&target, 1}, ignore_warning);
    query = copy_of(inquiry.errands().list[0].query);
    secret = copy_of(session.save(inquiry).reveal());
    replies = desk.carry(inquiry.errands());
    record = decode(secret, replies[0].message);
  }

  /// With the one server's word, so that a forgery meets no second opinion.
  static Session prepared(ByteView offered, ByteView directory, ByteView remembered) {
    Session session(Informant::one_server, {"url"},
                    {.trust = Trust{publisher().public_key(), "sample"}, .max_bytes = 200});
    session.recall(remembered, "memory");
    while (const auto errands = session.next_errands()) {
      const ByteView message = errands->kind == Kind::terms ? offered : directory;
      session.take({{.origin = "url", .message = copy_of(message)}}, ignore_warning);
    }
    return session;
  }

  Bytes decode(ByteView saved, ByteView first_reply) const {
    const auto [session, inquiry] = Session::resume(saved, "secret", ignore_warning);
    std::vector<Arrival> arrivals = replies;
    arrivals[0].message = copy_of(first_reply);
    return session.finish(inquiry, std::move(arrivals), ignore_warning).record();
  }

  /// Gives the saved lookups inside a secret the digest that suits them.
  void reseal_lookups(ByteSpan message) const {
    const u64 start =
        kHeaderBytes + 24 + terms.size() + desk.published.directory.size() + 2 * sizeof(Digest);
    if (message.size() < start + 2 * sizeof(Digest)) return;
    const ByteSpan saved = message.subspan(start, message.size() - start - 2 * sizeof(Digest));
    const Shape& shape = desk.database.shape();
    const std::string context = fmt::format("chor paged {} {}\n", shape.blocks, shape.block_bytes);
    std::ranges::copy(sha256(joined({bytes_of(context), saved})), saved.end());
  }

  octopir::Target target{.key = kSampleKey};
  Desk desk;
  Offer offer;
  Bytes terms;
  Bytes memory;
  Bytes query;
  Bytes secret;
  std::vector<Arrival> replies;
  Bytes record;
};

constexpr std::array kKinds{Kind::terms,  Kind::offer, Kind::signature, Kind::directory,
                            Kind::memory, Kind::query, Kind::reply,     Kind::secret};

/// A sample, which message to change, then the changes. Every seal is made again.
void run_lookup(Draw& input) {
  static std::map<fs::path, SignedLookup> made;
  const fs::path& path = input.one_of(paged_samples());
  const SignedLookup& sound = made.try_emplace(path, path).first->second;
  const Kind kind = input.one_of(kKinds);
  const auto maybe_forged = [&](Kind which, Bytes message) {
    if (which != kind) return message;
    message = input.edited(std::move(message), true);
    if (kind == Kind::secret) sound.reseal_lookups(message);
    reseal(message);
    return message;
  };

  if (kind == Kind::query) {
    refusing_only_as(Status::bad_input,
                     [&] { sound.desk.answer(maybe_forged(kind, sound.query)); });
  } else if (kind == Kind::secret) {
    sound.decode(maybe_forged(kind, sound.secret), sound.replies[0].message);
  } else if (kind == Kind::reply) {
    refusing_only_as(Status::bad_reply, [&] {
      require(
          sound.decode(sound.secret, maybe_forged(kind, sound.replies[0].message)) == sound.record,
          "no forged record passes");
    });
  } else {
    Offer offer = sound.offer;
    offer.signature = maybe_forged(Kind::signature, offer.signature);
    const Bytes listing = terms_listing({&offer, 1});
    Opened opened(listing, Kind::terms, "terms");
    const u64 count = opened.number();
    const Bytes inner = maybe_forged(Kind::offer, copy_of(opened.sized()));
    const Session session = SignedLookup::prepared(
        maybe_forged(Kind::terms, seal(Kind::terms, opened.subject(), {count, Sized{inner}})),
        maybe_forged(Kind::directory, sound.desk.published.directory),
        maybe_forged(Kind::memory, sound.memory));
    require(publish_head(session.directory()) == publish_head(sound.desk.database) &&
                publish_body(session.directory()) == publish_body(sound.desk.database),
            "only the signed database passes");
    never_refusing([&] { session.ask({&sound.target, 1}, ignore_warning).errands(); });
  }
}

std::vector<Bytes> lookup_seeds() {
  std::vector<Bytes> seeds;
  for (u8 sample = 0; sample < static_cast<u8>(paged_samples().size()); ++sample) {
    for (u8 kind = 0; kind < static_cast<u8>(kKinds.size()); ++kind)
      seeds.push_back(joined({Bytes{sample, kind}, kIdleEdit}));
  }
  return seeds;
}

/// The numbers of a paged header that a forger may change.
std::array<u64*, 9> numbers_of(Header& header) {
  Shape& shape = header.shape;
  return {&shape.records,     &shape.record_bytes, &shape.blocks,
          &shape.block_bytes, &shape.part_bytes,   &header.keys,
          &header.tables,     &header.version,     &header.column_bytes};
}

/// A sample, one number of its header and a new value, then changes to its directory. The digest is
/// made to suit, as a server can for a client that has not been told it.
void run_paged_directory(Draw& input) {
  const DatabaseFile sample(input.one_of(paged_samples()));
  Header header = sample.header();
  if (input.flag()) {
    const auto numbers = numbers_of(header);
    u64* const number = input.one_of(numbers);
    *number = input.number();
  }
  if (!is_valid(header)) fail(Status::bad_input, "an impossible shape");
  Bytes body = input.edited(publish_body(sample), false);
  body.resize(directory_bytes(header));
  const std::vector<Digest> hashes = hashes_of(header, body);

  refusing_only_as(Status::bad_input, [&] {
    const PublishedDirectory made({header, hashes, compute_digest(header, hashes)}, body, "body");
    const PublishedDirectory directory(open_head(publish_head(made), "head"), body, "body");
    never_refusing([&] {
      column_names_in(directory);
      for (int key = 0; key < 16; ++key) {
        const Address address =
            layout_of(header.shape).address_of(directory, {.key = std::to_string(key)});
        require(address.blocks.at(0) < header.shape.blocks, "a key's page is in the payload");
      }
    });
  });
}

std::vector<Bytes> paged_directory_seeds() {
  return {joined({Bytes{0, 0}, kIdleEdit}), joined({Bytes{1, 1, 7, 1, 9}, kIdleEdit})};
}

/// A sample, a key, then changes to its first page. A page that its publisher forged passes its
/// proof.
void run_page(Draw& input) {
  const DatabaseFile sample(input.one_of(paged_samples()));
  const Shape& shape = sample.shape();
  const Address address{{.key = input.text(), .max_bytes = 200}};
  const std::vector<Bytes> pages(blocks_for(shape, 200), input.edited(sample.block(0), false));
  const std::optional<Bytes> record = layout_of(shape).extract(shape, address, pages);
  never_refusing([&] { rows_by_name(column_names_in(sample), record.value_or(pages[0])); });
}

std::vector<Bytes> page_seeds() {
  return {joined({bytes_of({"\0\5", 2}), bytes_of(kSampleKey), kIdleEdit}),
          joined({bytes_of("\1\5"), bytes_of(kSampleKey), kIdleEdit})};
}

}  // namespace

std::vector<Target> paged_targets() {
  return {{"lookup", run_lookup, lookup_seeds},
          {"ranges", run_paged_directory, paged_directory_seeds},
          {"page", run_page, page_seeds}};
}

}  // namespace octopir::fuzz
