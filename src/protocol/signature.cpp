#include "protocol/signature.hpp"

#include <algorithm>
#include <chrono>

#include "base/text.hpp"
#include "layout/format.hpp"

namespace octopir {
namespace {

/// The end of the year 9999.
constexpr u64 kLatestSecond = 253'402'300'799;

bool is_one_line(std::string_view name) {
  return !name.empty() && name.size() <= kMaxSignedNameBytes &&
         std::ranges::none_of(bytes_of(name), [](u8 byte) { return byte < ' '; });
}

}  // namespace

bool Statement::has_expired() const { return expires != 0 && seconds_since_1970() >= expires; }

std::string Statement::text() const {
  return fmt::format(
      "octopir-signature 1\ndatabase {}\nversion {}\nsigned {}\nexpires {}\nname {}\n",
      hex(database), version, signed_at, expires, name);
}

u64 seconds_since_1970() {
  using namespace std::chrono;
  return floor<seconds>(system_clock::now()).time_since_epoch().count();
}

std::string utc_time(u64 seconds) {
  const std::chrono::year_month_day date(
      std::chrono::sys_days(std::chrono::days(std::min(seconds, kLatestSecond) / kDaySeconds)));
  return fmt::format("{}-{:02}-{:02} {:02}:{:02}:{:02} UTC", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                     seconds / 3600 % 24, seconds / 60 % 60, seconds % 60);
}

void require_signable(const std::string& name) {
  if (is_one_line(name) && printable(name) == name) return;
  fail(Status::bad_input, "'{}' cannot name a database; give --name 1 to {} bytes of plain text",
       printable(name), kMaxSignedNameBytes);
}

Bytes write_signature(const Statement& statement, const Signature& signature) {
  static_assert(kEnvelopeBytes + 4 * sizeof(u64) + kMaxSignedNameBytes + sizeof(PublicKey) +
                    sizeof(Signature) <=
                kMaxSignatureBytes);
  return seal(Kind::signature, {statement.database, {}, 2},
              {statement.version, statement.signed_at, statement.expires,
               Sized{bytes_of(statement.name)}, ByteView(statement.signer), ByteView(signature)});
}

Statement read_signature(ByteView message, const std::string& origin) {
  Opened opened(message, Kind::signature, origin + ", the signature");
  opened.require({opened.subject().database, {}, 2});
  Statement statement{.database = opened.subject().database,
                      .version = opened.number(),
                      .signed_at = opened.number(),
                      .expires = opened.number()};
  statement.name = text_of(opened.sized());
  statement.signer = opened.digest();
  Signature signature{};
  std::ranges::copy(opened.bytes(signature.size()), signature.begin());
  opened.finish();
  if (!is_one_line(statement.name) ||
      !is_signed_by(statement.signer, bytes_of(statement.text()), signature)) {
    opened.refuse(
        "forged or damaged: it does not match what it signs; the publisher must sign again");
  }
  return statement;
}

}  // namespace octopir
