// The arguments that the commands of clients and servers share.
#pragma once

#include "cli/command.hpp"
#include "cli/output.hpp"
#include "config/settings.hpp"
#include "net/remote.hpp"

namespace octopir::cli {

/// --index, --key or --keys-from, and what is asked of the database: --digest, --trust, --name and
/// --max-bytes
struct RecordArguments {
  std::optional<u64> index;
  std::optional<std::string> key;
  std::optional<fs::path> keys_from;
  std::optional<std::string> encoding;  ///< of that list
  std::optional<std::string> digest;
  std::optional<fs::path> trust;
  std::optional<std::string> name;
  std::optional<u64> max_bytes;

  void declare(const Parser& parser);

  /// One, or a list's. It may read standard input.
  std::vector<Target> targets() const;

  /// The files that it reads.
  std::vector<fs::path> inputs() const;

  /// It reads the file of --trust.
  Wishes with(Settings settings) const;
};

/// --scheme and --set
struct SchemeArguments {
  std::optional<std::string> name;
  std::vector<std::string> overrides;

  void declare(const Parser& parser, const std::string& default_scheme);

  /// With every key known, and a scheme. One must be named, unless there is a default
  /// `for_one_server`. `allowed` lists the keys, and as in "scheme.", the sections, that `command`
  /// takes.
  Settings choosing(const std::string& command, const std::vector<std::string>& allowed,
                    const std::optional<std::string>& for_one_server) const;

  /// For a command that is told its scheme by a message: what the user demands of that scheme.
  Settings wishing(const std::string& command, const std::vector<std::string>& allowed) const;
};

/// For the help of --scheme.
std::string describe_default(const std::string& for_one_server);

/// What a client and a server may be given with --set.
inline const std::vector<std::string> kClientKeys{"scheme.", "run.memory_bytes"};
inline const std::vector<std::string> kServerKeys{"scheme.", "run.device", "run.threads",
                                                  "run.memory_bytes"};

/// --ca, --timeout and --token-file
void declare_remote(const Parser& parser, RemoteOptions& options);

/// For a source that is to be read as a file: refuses HOST:PORT, and options that only URLs take.
void refuse_if_meant_as_url(const std::string& source, const RemoteOptions& options);

}  // namespace octopir::cli
