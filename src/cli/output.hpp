// -o and --force: the one rule for where a command's product goes.
//
// A stream is written to. A plain file is replaced in one step, and if it held something of another
// kind, that is kept under a backup name.
#pragma once

#include <optional>

#include "base/file.hpp"
#include "cli/command.hpp"

namespace octopir::cli {

/// What a command makes.
enum class Content { database, published, reply, record };

class Output {
 public:
  explicit Output(Content content) : content_(content) {}

  /// Only a record may go without -o, and then to standard output.
  void declare(const Parser& parser);

  /// For messages.
  std::string name() const;

  /// Refuses, before any work, an output that cannot be written or is one of the `inputs`. A pipe
  /// is opened now, so that its reader sees its end if the work fails.
  void check(const std::vector<fs::path>& inputs) const;

  void write(ByteView bytes) const;

  /// For a product that is not written in order. `make` commits a TemporaryFile to the path that it
  /// is given, and returns a description, which is printed where the product does not go.
  void write_with(const std::function<std::string(const fs::path&)>& make) const;

 private:
  bool is_standard() const { return !path_ || *path_ == "-"; }
  bool streams() const { return is_standard() || is_stream(*path_); }
  File& stream() const;

  /// Runs `commit`, which replaces the plain file.
  void replace(const std::function<void()>& commit) const;

  Content content_;
  std::optional<fs::path> path_;
  bool force_ = false;
  mutable std::shared_ptr<File> stream_;
};

struct RecordOutput : Output {
  RecordOutput() : Output(Content::record) {}
};

}  // namespace octopir::cli
