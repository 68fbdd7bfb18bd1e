// The part of a server that depends on the hardware: a rank's shard, the first stage on it, and the
// exchange after that.
#pragma once

#include "mpi/ranks.hpp"
#include "schemes/server.hpp"

namespace octopir {

class Database;

/// Where one rank's time went, in seconds. Waiting for a slower rank counts as `reduce`.
struct Phases {
  double broadcast = 0;
  double evaluate = 0;
  double reduce = 0;

  double total() const { return broadcast + evaluate + reduce; }
};

/// What one rank evaluates with.
struct Hardware {
  std::string device = "cpu";  ///< or "cuda"
  std::string gpu;             ///< the same text on ranks that share a GPU; empty for none
  std::string kernel;
  bool streams = false;
  bool nccl = false;  ///< joins the server's GPUs
};

struct Scanned {
  std::unique_ptr<Computation> evaluation;  ///< for the later stages
  Parts inputs;                             ///< this rank's, to the second stage
};

class Scanner {
 public:
  virtual ~Scanner() = default;

  /// Runs the first of two or more `stages`: for `batch`, or if that is empty, for the set-up.
  /// `form` is the scanner's own profile, or its batch code's. Collective.
  virtual Scanned scan(const Profile& form, std::span<const Stage> stages,
                       std::span<const Query> batch, Phases& seconds) const = 0;

  /// Takes what the set-up left on this rank, for every later batch. Collective.
  virtual void keep_prepared(Bytes prepared) = 0;

  /// Reads the shard and does nothing with it.
  virtual void read_plainly() const = 0;

  virtual Hardware hardware(u64 batch) const = 0;
};

/// Loads the shard into memory. Collective; a failure is a SharedError. The database
/// outlives the scanner.
std::unique_ptr<Scanner> cpu_scanner(const Ranks& group, const Profile& profile,
                                     const Database& database, u64 memory_bytes);

}  // namespace octopir
