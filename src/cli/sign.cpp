#include "base/log.hpp"
#include "base/text.hpp"
#include "cli/signing.hpp"
#include "store/signature.hpp"

namespace octopir::cli {
namespace {

struct SignArguments {
  fs::path database;
  SigningArguments signing;
};

void declare(const Parser& parser, SignArguments& a) {
  parser.text("database", a.database, "DB.h5", "A paged database, which is replaced in one step")
      .required();
  a.signing.declare(parser, "the file's stem", "30d").required();
}

Status sign(const SignArguments& arguments) {
  const Signer signer = arguments.signing.signer(arguments.database).value();
  const DatabaseFile database(arguments.database);
  if (!layout_of(database.shape()).proves_blocks()) {
    fail(Status::bad_input,
         "{} is of version 1, whose records a client cannot check against a signature; pack it "
         "with --layout paged",
         database.origin());
  }
  check_writable(arguments.database);
  const Bytes signature = signer.sign(database.digest(), database.header().version);
  store_signature(database, signature, arguments.database);
  const Statement statement = read_signature(signature, database.origin());
  warn_of_change(database, statement);
  print(fmt::format("{}: version {}, digest {}, signed {}\n", printable(database.origin()),
                    statement.version, abbreviated(statement.database),
                    describe_signature(statement)));
  return Status::done;
}

}  // namespace

Command sign_command() {
  return {"sign", "Sign a database, for clients that trust its publisher",
          "octopir sign zones.h5 --private-key publisher.pem --expires 90d",
          with_arguments(declare, sign)};
}

}  // namespace octopir::cli
