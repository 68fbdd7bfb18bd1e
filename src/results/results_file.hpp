// The HDF5 results file, which docs/results.md describes.
#pragma once

#include <memory>

#include "study/experiment.hpp"
#include "study/study.hpp"

namespace octopir {

inline constexpr u64 kResultsVersion = 1;

/// The SHA-256 of the running program, which tells apart two builds of one commit.
const std::string& build_digest();

/// Builds the file in memory, so that what reaches the disk is always a whole one.
class ResultsFile {
 public:
  ResultsFile(const Study& study, const World& world);
  ResultsFile(const ResultsFile&) = delete;
  ResultsFile& operator=(const ResultsFile&) = delete;
  ~ResultsFile();

  /// In place of any case `k` that is there.
  void add(u64 k, const Case& job, const Outcome& outcome);

  /// Adds case `k` of another results file.
  void copy(u64 k, const fs::path& other);

  /// The file's bytes, with the cases so far.
  Bytes image() const;

 private:
  struct Open;
  const Study& study_;
  const World& world_;
  std::unique_ptr<Open> open_;
};

}  // namespace octopir
