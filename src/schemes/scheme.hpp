// A scheme as a client sees it: its profile, and a client half that makes and reads bytes.
//
//   Client::query -> [the server half, in server.hpp] -> Client::decode
//
// The size of every message is checked against the profile before a scheme sees it, so a scheme
// checks only what is in them.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/bytes.hpp"
#include "base/range.hpp"
#include "base/secret.hpp"
#include "config/settings.hpp"
#include "schemes/profile.hpp"

namespace octopir {

struct Query {
  Bytes bytes;
};

struct Reply {
  Bytes bytes;
};

/// What the set-up made, of Profile::hint_bytes. Most schemes have none.
struct Hint {
  ByteView bytes;
};

/// The blocks that one query asks for: from 1 to Profile::blocks_per_query of them, each in range.
using Wanted = std::span<const u64>;

/// One entry for each server. A server that did not answer has none.
using Replies = std::span<const std::optional<Reply>>;

struct Request {
  std::vector<Query> queries;  ///< one for each server
  Secret secret;               ///< all that decoding needs, apart from what was wanted
};

/// Consecutive blocks. Any past the database's last are padding, which honest servers leave zero.
struct Carried {
  u64 first_block = 0;
  Bytes bytes;
};

struct Decoded {
  std::vector<Bytes> blocks;  ///< one for each wanted block
  std::vector<u64> suspects;  ///< servers whose replies were found to be wrong, in order

  /// Where the replies are shares: every byte that they add up to, wanted or not. A client that
  /// checks all of it fails, or not, whatever it asked for.
  std::vector<Carried> carried;
};

class Client {
 public:
  virtual ~Client() = default;

  /// Draws fresh secrets on every call. What decoding needs of the hint goes into the secret.
  virtual Request query(Wanted wanted, Hint hint) const = 0;

  /// Survives any bytes. Fails with Status::bad_reply if they do not determine the blocks. At
  /// least Profile::replies_needed of the replies are there.
  virtual Decoded decode(Wanted wanted, const Secret& secret, Replies replies) const = 0;
};

struct Scheme {
  Profile profile;
  std::unique_ptr<const Client> client;
};

struct Option {
  std::string name;  ///< its deck key is "scheme.<name>"
  std::string help;  ///< with its range and its default
};

/// A scheme's entry in the clients' registry.
struct SchemeType {
  std::string name;
  std::string summary;
  std::string source;     ///< authors and year
  std::string servers;    ///< "1", "2 to 255"
  std::string security;   ///< for a broken scheme, why, with the source
  bool insecure = false;  ///< whatever its options are
  std::vector<Option> options;

  /// Reads the options, and refuses those, or a shape, that it cannot serve.
  Profile (*describe)(Blocks blocks, const Settings& settings) = nullptr;

  /// It leaves set-up that takes time or memory until the first query.
  std::unique_ptr<const Client> (*make_client)(const Profile& profile) = nullptr;

  /// Both of those, however weak the result.
  Scheme make(Blocks blocks, const Settings& settings) const;
};

}  // namespace octopir
