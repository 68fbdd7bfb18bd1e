#include "engine/scanner.hpp"

#include "base/stopwatch.hpp"
#include "engine/shard.hpp"
#include "engine/share.hpp"

namespace octopir {
namespace {

class CpuScanner : public Scanner {
 public:
  CpuScanner(const Ranks& group, const Profile& profile, const Database& database, u64 memory_bytes)
      : server_(make_server(profile)),
        name_(profile.name),
        split_(best_split(profile, group.size(), std::ranges::min(group.collect(memory_bytes)))),
        share_(split_.share_of(profile.stages.front(), group.rank())) {
    if (split_.column_bands == 1) {
      group.agree(
          [&] { shard_.emplace(database, share_.rows, share_.columns.size(), memory_bytes); });
    } else {
      group.agree([&] { shard_.emplace(share_.rows, share_.columns.size()); });
      load_share(group, database, split_, profile.stages.front(), shard_->room());
    }
  }

  Split split() const override { return split_; }

  bool cuts_queries(const Profile& form) const override { return form.selectors.bits > 0; }

  Scanned scan(const Assignment& assignment) const override {
    const Stopwatch clock;
    Scanned scanned;
    assignment.trouble.attempt([&] {
      std::unique_ptr<Evaluation> evaluation = begin(assignment);
      shard_->for_each_tile([&](const Tile& tile) {
        assignment.meanwhile ? scan_in_slices(*evaluation, tile, assignment.meanwhile)
                             : evaluation->scan(tile);
      });
      scanned.parts = evaluation->finish_scan();
      scanned.evaluation = std::move(evaluation);
    });
    assignment.seconds.evaluate += clock.seconds();
    return scanned;
  }

  void keep_prepared(Bytes prepared) override { prepared_ = std::move(prepared); }

  void read_plainly() const override { shard_->read_plainly(); }

  Hardware hardware(u64 batch) const override {
    return {.kernel = server_->kernel(batch), .streams = shard_->streams()};
  }

 private:
  const Server& server_for(const Profile& form) const {
    if (form.name == name_) return *server_;
    coded_ = make_server(form);
    return *coded_;
  }

  std::unique_ptr<Evaluation> begin(const Assignment& assignment) const {
    if (assignment.batch.empty()) {
      return split_.column_bands > 1 ? as<const HasSetupShares>(*server_).begin_setup_share(share_)
                                     : as<const HasSetup>(*server_).begin_setup(share_.rows);
    }
    const Server& server = server_for(assignment.form);
    auto evaluation = cuts_queries(assignment.form) || split_.column_bands > 1
                          ? as<const HasShares>(server).begin_share(assignment.batch, share_)
                          : server.begin(assignment.batch, share_.rows);
    evaluation->use_prepared(prepared_);
    return evaluation;
  }

  void scan_in_slices(Evaluation& evaluation, const Tile& tile,
                      const std::function<void()>& between) const {
    const u64 slices = shard_->streams() ? 1 : std::min(kScanSlices, tile.rows.size());
    for (u64 i = 0; i < slices; ++i) {
      const Range bytes = Range{0, tile.rows.size()}.part(i, slices).times(share_.columns.size());
      evaluation.scan({tile.rows.part(i, slices), tile.bytes.subspan(bytes.begin, bytes.size())});
      between();
    }
  }

  std::unique_ptr<const Server> server_;
  std::string name_;
  mutable std::unique_ptr<const Server> coded_;
  Split split_;
  Share share_;
  std::optional<Shard> shard_;
  Bytes prepared_;
};

}  // namespace

std::unique_ptr<Scanner> cpu_scanner(const Ranks& group, const Profile& profile,
                                     const Database& database, u64 memory_bytes) {
  return std::make_unique<CpuScanner>(group, profile, database, memory_bytes);
}

}  // namespace octopir
