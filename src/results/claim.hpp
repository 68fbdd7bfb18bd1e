// The sole right to replace a file that jobs on several nodes share.
//
// It does not use flock, which a parallel file system may lack or, worse, honour only within a
// node. A claim is a file in the directory "<name>.saving", and it holds if it is alone there. The
// new contents go into that same file, which is then renamed. So removing the claim of a job that
// seems dead is always safe: if the job lives, its rename fails, and it starts again.
#pragma once

#include "base/file.hpp"

namespace octopir {

class Claim {
 public:
  /// Waits for its turn.
  explicit Claim(const fs::path& target);
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;
  ~Claim();

  /// Replaces the target in one step, unless another job has taken the claim away.
  [[nodiscard]] bool commit(ByteView contents) const;

 private:
  std::vector<fs::path> claims() const;
  bool try_to_take();

  fs::path shown_as_;
  fs::path target_;
  fs::path directory_;
  fs::path path_;
};

}  // namespace octopir
