// The part of a server that depends on the hardware: a rank's shard, and the first stage on it.
#pragma once

#include "engine/split.hpp"
#include "engine/trouble.hpp"
#include "mpi/ranks.hpp"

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
  u64 resident_bytes = 0;  ///< of the shard, on the GPU
  bool nccl = false;       ///< joins the server's GPUs
};

/// While messages are under way, a shard is scanned in so many slices. That is more than a route
/// has steps, and few enough to cost the scan little.
inline constexpr u64 kScanSlices = 16;

/// One pass over the shard.
struct Assignment {
  const Profile& form;            ///< the scanner's own profile, or its batch code's
  std::span<const Stage> stages;  ///< two or more
  std::span<const Query> batch;   ///< empty for the set-up
  Trouble& trouble;
  Phases& seconds;

  /// If there is one, it is called now and then, on the calling thread: it keeps messages moving.
  std::function<void()> meanwhile;
};

/// How far a scanner has taken a batch, which is as far on every rank. Its parts are:
enum class Reach {
  scanned,    ///< the outputs of the first stage
  exchanged,  ///< the inputs of the second
  evaluated,  ///< the outputs of the second
};

struct Scanned {
  std::unique_ptr<Computation> evaluation;  ///< for the later stages
  Parts parts;
  Reach reach = Reach::scanned;
};

class Scanner {
 public:
  virtual ~Scanner() = default;

  /// How the ranks hold the first stage.
  virtual Split split() const = 0;

  /// Whether it takes these queries as HasShares does, or else whole.
  virtual bool cuts_queries(const Profile& form) const = 0;

  /// A failure becomes the assignment's trouble, and where there is trouble it may give nothing.
  /// A scanner that exchanges by itself is collective, and throws a SharedError instead.
  virtual Scanned scan(const Assignment& assignment) const = 0;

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
