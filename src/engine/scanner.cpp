#include "engine/scanner.hpp"

#include "base/stopwatch.hpp"
#include "engine/exchange.hpp"
#include "engine/shard.hpp"

namespace octopir {
namespace {

class CpuScanner : public Scanner {
 public:
  CpuScanner(Ranks group, const Profile& profile, const Database& database, u64 memory_bytes)
      : group_(std::move(group)), server_(make_server(profile)), name_(profile.name) {
    group_.agree([&] {
      const Stage& first = profile.stages.front();
      shard_.emplace(database, rows_of(first, group_.rank(), group_.size()), first.row_bytes,
                     memory_bytes);
    });
  }

  Scanned scan(const Profile& form, std::span<const Stage> stages, std::span<const Query> batch,
               Phases& seconds) const override {
    Stopwatch clock;
    std::unique_ptr<Evaluation> evaluation;
    Parts parts;
    group_.agree([&] {
      evaluation = batch.empty() ? as<const HasSetup>(*server_).begin_setup(shard_->rows())
                                 : server_for(form).begin(batch, shard_->rows());
      if (!batch.empty()) evaluation->use_prepared(prepared_);
      shard_->for_each_tile([&](const Tile& tile) { evaluation->scan(tile); });
      parts = evaluation->finish_scan();
      seconds.evaluate += clock.lap();
    });
    parts = exchange(group_, stages, 0, *evaluation, std::move(parts));
    seconds.reduce += clock.lap();
    return {std::move(evaluation), std::move(parts)};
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

  Ranks group_;
  std::unique_ptr<const Server> server_;
  std::string name_;
  mutable std::unique_ptr<const Server> coded_;
  std::optional<Shard> shard_;
  Bytes prepared_;
};

}  // namespace

std::unique_ptr<Scanner> cpu_scanner(const Ranks& group, const Profile& profile,
                                     const Database& database, u64 memory_bytes) {
  return std::make_unique<CpuScanner>(group, profile, database, memory_bytes);
}

}  // namespace octopir
