// From a deck's [database] to a database that is open on every rank.
#pragma once

#include <list>
#include <memory>

#include "config/settings.hpp"
#include "mpi/ranks.hpp"
#include "pack/pack.hpp"

namespace octopir {

struct OpenDatabase {
  std::shared_ptr<const Database> database;
  std::optional<fs::path> path;  ///< as the deck gives it; none if the database is synthetic
};

/// Opens each file once. Rank 0 first packs one that is not a database yet, into a temporary file
/// that lasts as long as this object.
class Sources {
 public:
  /// Temporary files go beside `neighbour`, in a directory that every rank must see.
  Sources(Ranks ranks, fs::path neighbour)
      : ranks_(std::move(ranks)), neighbour_(std::move(neighbour)) {}

  /// For a case that runs on `ranks` ranks. Collective; a failure is a SharedError.
  OpenDatabase open(const Settings& settings, u64 ranks);

 private:
  struct Opened {
    PackOptions input;
    std::unique_ptr<TemporaryFile> packed;
    std::shared_ptr<const Database> database;
  };

  /// A `synthetic` database is packed in place of the input, which then only names it.
  std::shared_ptr<const Database> open_file(const PackOptions& input, const Database* synthetic);

  Ranks ranks_;
  fs::path neighbour_;
  std::list<Opened> opened_;
};

}  // namespace octopir
