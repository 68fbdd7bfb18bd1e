// The HDF5 results file, which docs/results.md describes.
#pragma once

#include <memory>

#include "results/saved_case.hpp"
#include "study/experiment.hpp"
#include "study/study.hpp"

namespace octopir {

inline constexpr u64 kResultsVersion = 1;
inline constexpr u64 kResultsRevision = 1;

/// The SHA-256 of the running program, which tells apart two builds of one commit.
const std::string& build_digest();

/// Fails as bad input, with the `difference` between the file's run and this one.
[[noreturn]] void refuse_to_resume(const fs::path& path, const std::string& difference);

/// The file, as it is built in memory. The study and the job's world outlive this.
class ResultsFile {
 public:
  ResultsFile(const Study& study, const World& world);
  ResultsFile(const ResultsFile&) = delete;
  ResultsFile& operator=(const ResultsFile&) = delete;
  ~ResultsFile();

  const SavedCases& cases() const;

  /// Case `k`, as it ran on `team`, in place of any that is there and measured nothing.
  /// Returns whether the file has changed: it has not if the case has only failed again.
  bool add(u64 k, const Case& job, const World& team, const Outcome& outcome);

  /// Takes in all that the file at `path` holds, numbered as this deck numbers it. Where both have
  /// measured a case, that file's stays. One that may not be resumed is refused, with no change.
  void merge(const fs::path& path);

  /// Its bytes, without the checksum.
  Bytes image() const;

 private:
  struct Contents;
  const Study& study_;
  const World& world_;
  std::unique_ptr<Contents> contents_;
};

}  // namespace octopir
