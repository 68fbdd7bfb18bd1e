// Those who pack one database together: this process's threads, and under a launcher, its ranks'.
#pragma once

#include <optional>

#include "base/file.hpp"
#include "mpi/ranks.hpp"

namespace octopir {

/// Every call but `leads` and `spans_nodes` is collective. Among ranks, a failure is a SharedError.
class Crew {
 public:
  /// This process alone, which needs no MPI.
  Crew() = default;
  explicit Crew(const Ranks& ranks);

  bool leads() const { return !ranks_ || ranks_->leads(); }

  bool spans_nodes() const { return spans_nodes_; }

  /// `work` does not communicate.
  void on_leader(const std::function<void()>& work) const;

  /// Runs `task(i)` once for each i < count, on some thread of some rank. The tasks are about
  /// equal, and the user is told how far `activity` has come through its `bytes`.
  void each(u64 count, const std::function<void(u64)>& task, const std::string& activity,
            u64 bytes) const;

  /// Gives every rank each of the `values`, which all ranks but one have left as zero bytes.
  template <class Plain>
  void pool(std::vector<Plain>& values) const {
    static_assert(std::has_unique_object_representations_v<Plain>);
    pool_bytes({reinterpret_cast<u8*>(values.data()), values.size() * sizeof(Plain)});
  }

  /// The leader's, on every rank.
  template <class Plain>
  std::vector<Plain> leaders(std::vector<Plain> values) const {
    std::vector<u64> size{values.size()};
    pool(size);
    values.resize(size[0]);
    pool(values);
    return values;
  }

  /// Opens on every rank the file that the leader names. Messages call it `shown_as`.
  File open(const fs::path& leaders_path, const fs::path& shown_as) const;

  /// Whoever opens the file after this sees all that the ranks have written to it, even on NFS.
  void publish(const File& file) const;

 private:
  void agree(const std::function<void()>& work) const;
  void pool_bytes(ByteSpan bytes) const;

  std::optional<Ranks> ranks_;
  bool spans_nodes_ = false;
};

}  // namespace octopir
