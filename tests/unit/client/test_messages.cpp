// The checks on what comes from outside. Nothing here opens a connection or looks a name up.
#include <gmock/gmock.h>

#include <random>

#include "client/session.hpp"
#include "net/address.hpp"
#include "protocol/message_file.hpp"
#include "schemes/registry.hpp"
#include "store/database.hpp"
#include "tests/support/support.hpp"

namespace octopir {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Url, AllowsPlainHttpOnLoopbackAlone) {
  for (const std::string host : {"127.0.0.1", "127.9.8.7:80", "LocalHost:1", "[::1]:8450"}) {
    EXPECT_TRUE(Url("http://" + host).loopback) << host;
  }
  for (const std::string host :
       {"192.0.2.1", "0.0.0.0", "[::]", "[2001:db8::1]", "pir.example", "127.0.0.1.example",
        "localhost.example", "128.0.0.1", "pir.example/127.0.0.1"}) {
    EXPECT_THAT([&] { return Url("HTTP://" + host); },
                ThrowsMessage<Error>(HasSubstr("plain HTTP")));
    EXPECT_FALSE(Url("https://" + host).loopback) << host;
  }
}

TEST(Url, RefusesWhatIsNotAServer) {
  for (const std::string text :
       {"file:///x", "ftp://127.0.0.1", "127.0.0.1:80", "https://", "http://127.0.0.1@pir.example",
        "https://pir.example/?x", "https://pir.example#x", "https://pir.example:99999",
        "https://pir.example/\r\nX: y"}) {
    EXPECT_THROW(Url{text}, Error) << text;
  }
  const Url url("https://PIR.example/under/");
  EXPECT_EQ(url.host, "pir.example");
  EXPECT_EQ(url.port, 443);
  EXPECT_TRUE(url.text.ends_with("/under"));
}

TEST(ListenAddress, KnowsLoopback) {
  for (const std::string text : {":0", "127.0.0.2:65535", "[::1]:1"}) {
    EXPECT_TRUE(ListenAddress(text).loopback()) << text;
  }
  for (const std::string text : {"0.0.0.0:1", "[::]:1", "192.0.2.1:1"}) {
    EXPECT_FALSE(ListenAddress(text).loopback()) << text;
  }
  for (const std::string text : {"8450", "127.0.0.1", "127.0.0.1:", ":65536", ":-1", ":1x"}) {
    EXPECT_THROW(ListenAddress{text}, Error) << text;
  }
}

Settings naming(const std::string& scheme) {
  Settings settings = accepting_weak(Settings());
  settings.set("scheme.name", {{scheme}, "test"});
  // At its default this one is left out, so that released messages keep their bytes.
  if (scheme == "ntru") settings.set("scheme.moduli", {{std::string("dai")}, "test"});
  return settings;
}

TEST(Parameters, RebuildEverySchemeAtEveryShape) {
  for (const SchemeType& type : scheme_types()) {
    u64 shapes = 0;
    for (const Blocks blocks : {Blocks{1, 1}, {300, 24}, {5000, 4099}, {1 << 22, 256}}) {
      Scheme scheme;
      try {
        scheme = make_scheme(blocks, naming(type.name));
      } catch (const Error&) {
        continue;  // past this scheme's limits
      }
      ++shapes;
      const Shape shape = fixed_shape(blocks.count, blocks.bytes);
      const Bytes message = seal(Kind::terms, Wire({}, shape, scheme.profile).subject(), {});
      const std::string text = parameters_text(scheme.profile);
      const Scheme rebuilt =
          rebuild_scheme({message, Kind::terms, type.name}, shape, text, naming(type.name));
      EXPECT_EQ(rebuilt.profile.query_bytes, scheme.profile.query_bytes) << text;
      for (const Option& option : type.options)
        EXPECT_THAT(text, HasSubstr('\n' + option.name + ' '));
    }
    EXPECT_GE(shapes, 2) << type.name;
  }
}

/// With one byte changed, or cut short, and then sealed again: as a forger would send it.
Bytes forged(Bytes message, u64 at, std::mt19937_64& random) {
  if (random() % 4 == 0 && at >= kEnvelopeBytes) {
    message.resize(at);
    std::ranges::copy(bytes_of(at), &message[16]);
  } else {
    message[at] ^= 1 + random() % 255;
  }
  const u64 sealed = message.size() - sizeof(Digest);
  std::ranges::copy(sha256({message.data(), sealed}), &message[sealed]);
  return message;
}

/// Forges each byte before the last `free_bytes` of the fields, which may hold anything.
template <class Read>
void expect_forgeries_refused(const Bytes& message, u64 free_bytes, Read read) {
  std::mt19937_64 random(1);
  read(message);
  for (u64 at = 0; at < message.size() - sizeof(Digest) - free_bytes; ++at) {
    for (int trial = 0; trial < 4; ++trial) {
      EXPECT_THROW(read(forged(message, at, random)), Error) << "byte " << at;
    }
  }
}

void ignore(std::string_view /*warning*/) {}

TEST(Messages, RefuseEveryForgedField) {
  const fs::path golden = test::source_directory() / "tests/golden/messages-v1/chor";
  const auto resumed =
      Session::resume(read_only_message(golden / "secret", Kind::secret, kMiB), "secret", ignore);
  const Terms& terms = resumed.first.terms();
  const Profile& profile = terms.scheme.profile;
  expect_forgeries_refused(terms.message, 2 * sizeof(Digest),
                           [](ByteView bytes) { read_terms(bytes, "terms", Settings()); });
  expect_forgeries_refused(read_only_message(golden / "query.1", Kind::query, kKiB),
                           profile.query_bytes, [&](ByteView bytes) {
                             if (terms.wire.read_query(bytes, "query").server == 0)
                               fail(Status::bad_input, "also valid");
                           });
  expect_forgeries_refused(
      read_only_message(golden / "reply.1", Kind::reply, kKiB), profile.reply_bytes,
      [&](ByteView bytes) {
        const Arrival other{.message = read_only_message(golden / "reply.0", Kind::reply, kKiB)};
        resumed.first.finish(resumed.second, {other, {.message = copy_of(bytes)}}, ignore);
      });
}

TEST(Terms, OfAHugeDatabaseAreRefusedBeforeAnyDownload) {
  const auto huge = synthetic_database(u64{1} << 26, kGiB, 0);
  for (const SchemeType& type : scheme_types()) {
    const auto prepare = [&] {
      const Scheme scheme = make_scheme({huge->shape().blocks, kGiB}, naming(type.name));
      Session session(Informant::one_server, {"server"}, {naming(type.name)});
      session.take({{.message = write_terms(*huge, scheme.profile, {}, {})}}, ignore);
      session.next_errands();
    };
    EXPECT_THROW(prepare(), Error) << type.name;
  }
}

}  // namespace
}  // namespace octopir
