#include "client/trust.hpp"

#include "base/text.hpp"

namespace octopir {
namespace {

Statement statement_in(ByteView signature, const std::string& origin) {
  if (signature.empty()) {
    fail(Status::bad_reply, "{}: the database is not signed; its publisher must run octopir sign",
         origin);
  }
  try {
    return read_signature(signature, origin);
  } catch (const Error& error) {
    if (error.status() != Status::bad_input) throw;
    throw Error(Status::bad_reply, error.what());
  }
}

void require_name(const Statement& statement, const std::string& origin, const Trust& trust,
                  const Memory& memory) {
  const auto expected = trust.name ? trust.name : memory.name_at(trust.signer, origin);
  if (expected.value_or(statement.name) == statement.name) return;
  fail(Status::bad_reply, "{}: the database is signed as '{}', {} '{}'; {}", origin,
       printable(statement.name), trust.name ? "not as" : "but the one seen there before was",
       printable(*expected),
       trust.name ? "check the source and --name"
                  : "if it is the one that you want, give its --name");
}

}  // namespace

void require_current(const Statement& statement, const std::string& origin) {
  if (!statement.has_expired()) return;
  fail(Status::bad_reply,
       "{}: the signature expired at {}; check this machine's clock, or have the publisher sign "
       "again",
       origin, utc_time(statement.expires));
}

Statement vet(ByteView signature, const Digest& database, const std::string& origin,
              const Trust& trust, const Memory& memory) {
  Statement statement = statement_in(signature, origin);
  if (statement.signer != trust.signer) {
    fail(Status::bad_reply,
         "{}: the signature is by another key ({}) than the trusted one ({}); check the source and "
         "--trust",
         origin, abbreviated(statement.signer), abbreviated(trust.signer));
  }
  if (statement.database != database) {
    fail(Status::bad_reply,
         "{}: the signature is of another database (digest {}, not {}); the publisher must sign "
         "this one",
         origin, abbreviated(statement.database), abbreviated(database));
  }
  require_name(statement, origin, trust, memory);
  require_current(statement, origin);
  if (const u64 seen = memory.version_of(statement); statement.version < seen) {
    fail(
        Status::bad_reply,
        "{} has version {} of '{}', which is older than version {}, seen before; its operator must "
        "serve the newest",
        origin, statement.version, printable(statement.name), seen);
  }
  return statement;
}

}  // namespace octopir
