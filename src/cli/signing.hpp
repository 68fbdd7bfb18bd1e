// What sign, update and info share: the flags that make a signature, and the words for one.
#pragma once

#include "cli/command.hpp"
#include "cli/database_facts.hpp"
#include "protocol/signature.hpp"
#include "results/attributes.hpp"

namespace octopir::cli {

/// Signs each version that it is given, under one name.
struct Signer {
  PrivateKey key;
  std::string name;
  u64 lifetime = 0;  ///< in seconds, or 0 for ever

  Bytes sign(const Digest& database, u64 version) const {
    return sign_database(database, version, name, lifetime, key);
  }
};

/// --private-key, --name and --expires
struct SigningArguments {
  std::optional<fs::path> private_key;
  std::optional<std::string> name;
  std::optional<std::string> expires;

  /// Gives --private-key. `defaults` are for the help.
  Argument declare(const Parser& parser, const std::string& default_name,
                   const std::string& default_lifetime);

  /// Nothing without --private-key. What is not given comes from the `earlier` signature, or if
  /// that is empty, is the stem of `file` and kDefaultLifetime.
  std::optional<Signer> signer(const fs::path& file, ByteView earlier = {}) const;
};

/// "as 'zones' by key 5c0e..., until 2027-01-30 06:00:00 UTC".
std::string describe_signature(const Statement& statement);

/// Clients hold a URL to its name and its signer, so a change of either locks them out.
void warn_of_change(const DatabaseFile& database, const Statement& next);

/// Each adds nothing for an empty signature.
void add_signature(FactRows& rows, ByteView signature, const std::string& origin);
void add_signature(Json& facts, ByteView signature, const std::string& origin);

}  // namespace octopir::cli
