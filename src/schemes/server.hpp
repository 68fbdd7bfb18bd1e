// A scheme's server half. No call of it takes a block number or a Secret.
//
//   Server::begin -> Evaluation::scan ... -> finish_scan -> exchange -> evaluate -> exchange ...
//
// Every scheme has a Server and an Evaluation. It adds each Has... interface that its profiles call
// for.
#pragma once

#include "schemes/scheme.hpp"

namespace octopir {

/// One rank's part of the first stage. It has every column, unless Stage::column_bytes is set.
struct Share {
  Range rows;
  Range columns;  ///< bytes of a row

  u64 bytes() const { return rows.size() * columns.size(); }
};

/// The rank's columns of some rows, one row after another with no gaps, at any alignment.
struct Tile {
  Range rows;
  ByteView bytes;
};

/// One rank's input or output of a stage: an entry for each query of the batch. An output is
/// all that the rank's columns make, unless the exchange concatenates: then it is what the rank's
/// rows made.
using Parts = std::vector<Bytes>;

/// One rank's work on one batch of queries, on a processor or on a GPU.
class Computation {
 public:
  virtual ~Computation() = default;
};

/// The first stage, on all of the rank's OpenMP threads.
class Evaluation : public Computation {
 public:
  /// Comes first, with what the set-up left on this rank: see Profile::prepared_row_bytes. The
  /// bytes outlive the evaluation.
  virtual void use_prepared(ByteView /*prepared*/) {}

  /// The tiles come in order and cover the rank's rows: one tile when the shard is in memory, many
  /// when it streams, none when it is empty. A tile is gone after the call.
  virtual void scan(const Tile& tile) = 0;

  /// The first stage's output, which for an empty shard must change nothing in the exchange.
  virtual Parts finish_scan() = 0;
};

/// An evaluation whose profile lists more than one stage.
class HasLaterStages {
 public:
  virtual ~HasLaterStages() = default;

  /// A later stage, on this rank's `rows` of it. It is called for an empty range too.
  virtual Parts evaluate(u64 stage, Range rows, const Parts& inputs) = 0;
};

/// An evaluation whose profile lists an Exchange::custom.
class HasCustomExchange {
 public:
  virtual ~HasCustomExchange() = default;

  /// `into` becomes `from` combined with `into`, over whole elements. The operation is commutative
  /// and associative, to the byte.
  virtual void combine(u64 stage, u64 query, ByteView from, ByteSpan into) const = 0;
};

class Server {
 public:
  virtual ~Server() = default;

  /// Starts on `rows` of the first stage, with the kernels that are usable now. Refuses a malformed
  /// query as bad input, before any work. The queries outlive the evaluation.
  ///
  /// The replies depend on the queries and the database alone, to the byte: not on how the rows
  /// are split between ranks, threads and tiles, nor on the kernels, nor on the rest of the batch.
  virtual std::unique_ptr<Evaluation> begin(std::span<const Query> batch, Range rows) const = 0;

  /// The kernel that a batch of this size would run on now, as the results name it.
  virtual std::string kernel(u64 batch) const = 0;
};

/// A server whose profile lists set-up stages.
class HasSetup {
 public:
  virtual ~HasSetup() = default;

  /// As Server::begin, for Profile::setup_stages, whose parts have one entry.
  virtual std::unique_ptr<Evaluation> begin_setup(Range rows) const = 0;
};

/// A server whose profile has Selectors, or columns that may be split.
class HasShares {
 public:
  virtual ~HasShares() = default;

  /// As Server::begin, for queries that are cut: they lack the bytes that hold only other rows'
  /// selectors, and a tail that this rank does not need. What is left keeps its order.
  virtual std::unique_ptr<Evaluation> begin_share(std::span<const Query> batch,
                                                  const Share& share) const = 0;
};

/// A server with a set-up whose columns may be split.
class HasSetupShares {
 public:
  virtual ~HasSetupShares() = default;

  virtual std::unique_ptr<Evaluation> begin_setup_share(const Share& share) const = 0;
};

/// One of the Has... interfaces of `object`, where its profile calls for that one.
template <class Interface, class Object>
Interface& as(Object& object) {
  return dynamic_cast<Interface&>(object);
}

class DeviceServer;

/// From the servers' registry. A server leaves set-up that takes time or memory until the first
/// query, so making one is quick.
std::unique_ptr<const Server> make_server(const Profile& profile);

/// The same on a GPU, or null if there is no such code for this profile.
std::unique_ptr<const DeviceServer> make_device_server(const Profile& profile);

}  // namespace octopir
