// Where a run's results go, without losing anyone else's.
#pragma once

#include "results/results_file.hpp"

namespace octopir {

class Destination {
 public:
  /// What to do about a file that exists.
  enum class Existing { keep, replace, resume };

  /// The file `named`. Without a name: "<stem>.h5" in the working directory, or "<stem>-2.h5" and
  /// so on, whichever is free at the first save; or to resume, the last of them that exists.
  Destination(const std::optional<fs::path>& named, const std::string& stem, Existing existing);

  const fs::path& path() const { return path_; }

  /// Whether the file there is this run's: saved by it, or taken over to be resumed.
  bool owned() const { return owned_; }

  /// Refuses now what would fail at the first save, as on a disk with no room even for no cases.
  /// If there is a file to resume, takes it over into `results`.
  void open(ResultsFile& results);

  /// Replaces the file in one step, after taking into `results` what other jobs have added to it.
  /// A run that has nothing but failures to show replaces no other run's file. Returns the size.
  u64 save(ResultsFile& results);

  /// A pipe or device cannot be replaced. It gets nothing from `save`, and all of the file now.
  void close(const ResultsFile& results);

 private:
  /// Takes in the file there, unless it is as this run last saw it. Refuses another run's.
  void catch_up(ResultsFile& results);

  /// Whether the file there may be replaced, now that `results` holds all that it does.
  bool make_way(ResultsFile& results);

  fs::path path_;
  bool named_;
  std::optional<File> stream_;
  Existing existing_;
  bool owned_ = false;
  std::optional<Digest> seen_;  ///< the checksum of the file that this run last read or wrote
};

}  // namespace octopir
