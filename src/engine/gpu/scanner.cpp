#include "engine/gpu/scanner.hpp"

#include "base/log.hpp"
#include "base/text.hpp"
#include "engine/gpu/budget.hpp"
#include "engine/gpu/exchange.hpp"
#include "engine/gpu/shard.hpp"

namespace octopir {
namespace {

class GpuScanner : public Scanner {
 public:
  GpuScanner(Ranks group, const Profile& profile, const Database& database, Gpu gpu,
             u64 host_bytes);

  /// NCCL moves sums faster than the bus brings selectors, so the columns stay whole.
  Split split() const override { return {group_.size(), 1}; }

  bool cuts_queries(const Profile& form) const override {
    return form.name == name_ && server_->takes_cut_queries();
  }

  Scanned scan(const Assignment& assignment) const override;

  void keep_prepared(Bytes prepared) override {
    prepared_ = std::move(prepared);
    group_.agree([&] {
      device_.trim();
      if (budget_.prepared_bytes > 0)
        prepared_on_device_ = {device_, prepared_, "the set-up's result"};
    });
  }

  void read_plainly() const override { shard_->read_plainly(); }

  Hardware hardware(u64 batch) const override {
    return {.device = "cuda",
            .gpu = device_.properties().uuid,
            .kernel = server_->kernel(batch),
            .streams = shard_->streams(),
            .resident_bytes = shard_->resident_rows() * row_bytes_,
            .nccl = nccl_ != nullptr};
  }

 private:
  const DeviceServer& server_for(const Profile& form) const {
    if (form.name == name_) return *server_;
    coded_ = make_device_server(form);
    coded_->check(device_);
    return *coded_;
  }

  void say_what_is_resident(const Profile& profile) const;

  std::unique_ptr<DeviceEvaluation> begin(const Assignment& assignment) const;

  /// Keeps the assignment's messages moving meanwhile.
  void wait_for_device(const Assignment& assignment) const;

  Ranks group_;
  std::unique_ptr<const DeviceServer> server_;
  std::string name_;
  mutable std::unique_ptr<const DeviceServer> coded_;
  Device& device_;
  u64 row_bytes_;
  DeviceBudget budget_;
  std::optional<DeviceShard> shard_;
  Bytes prepared_;
  DeviceBuffer<u8> prepared_on_device_;
  std::unique_ptr<Nccl> nccl_;  ///< if an answer's first exchange goes through it
};

GpuScanner::GpuScanner(Ranks group, const Profile& profile, const Database& database, Gpu gpu,
                       u64 host_bytes)
    : group_(std::move(group)),
      server_(make_device_server(profile)),
      name_(profile.name),
      device_(*gpu.device),
      row_bytes_(profile.stages.front().row_bytes) {
  const Stage& first = profile.stages.front();
  u64 free_before = 0;
  group_.agree([&] { free_before = device_.free_bytes(); });
  const bool combines = dynamic_cast<const HasDeviceExchange*>(server_.get()) != nullptr;
  if (first.exchange == Exchange::custom ? combines : first.exchange != Exchange::concatenate) {
    nccl_ = Nccl::join(group_, gpu);
  }
  group_.agree([&] {
    if (nccl_ && !gpu.capped) {
      const u64 taken_by_nccl = free_before - std::min(free_before, device_.free_bytes());
      gpu.memory_bytes -= std::min(gpu.memory_bytes, taken_by_nccl);
    }
    budget_ = device_budget(profile, *server_, gpu, group_.rank(), group_.size());
    if (!gpu.capped) device_.keep_at_most(budget_.working_bytes);
    shard_.emplace(database, rows_of(first, group_.rank(), group_.size()), row_bytes_,
                   server_->pitch(row_bytes_), device_, budget_.shard_bytes, host_bytes);
  });
  say_what_is_resident(profile);
}

void GpuScanner::say_what_is_resident(const Profile& profile) const {
  struct Held {
    u64 rows;
    u64 prepared_bytes;
    u64 reads_the_disk;
  } all{};
  for (const Held& held : group_.collect(
           Held{shard_->resident_rows(), budget_.prepared_bytes, shard_->reads_the_disk()})) {
    all = {all.rows + held.rows, all.prepared_bytes + held.prepared_bytes,
           all.reads_the_disk + held.reads_the_disk};
  }
  const auto share = [](u64 part, u64 whole) {
    return part == whole ? "all " + human_bytes(whole)
                         : fmt::format("{} of the {}", human_bytes(part), human_bytes(whole));
  };
  const u64 database = profile.stages.front().input_bytes();
  const u64 prepared = profile.prepared_row_bytes == 0
                           ? 0
                           : profile.setup_stages.back().rows * profile.prepared_row_bytes;
  std::string message = fmt::format("resident in GPU memory: {} of the database",
                                    share(all.rows * row_bytes_, database));
  if (prepared > 0)
    message += fmt::format(", and {} of the set-up", share(all.prepared_bytes, prepared));
  if (all.rows * row_bytes_ + all.prepared_bytes < database + prepared) {
    message += fmt::format("; the rest comes from {} in every pass",
                           all.reads_the_disk > 0 ? "the disk" : "the host's memory");
  }
  static Bulletin bulletin;
  if (bulletin.is_news(message)) note(message);
}

std::unique_ptr<DeviceEvaluation> GpuScanner::begin(const Assignment& assignment) const {
  if (assignment.batch.empty())
    return as<const HasDeviceSetup>(*server_).begin_setup(device_, shard_->rows());
  auto evaluation = server_for(assignment.form).begin(device_, assignment.batch, shard_->rows());
  evaluation->use_prepared(prepared_, prepared_on_device_.data());
  return evaluation;
}

void GpuScanner::wait_for_device(const Assignment& assignment) const {
  while (assignment.meanwhile && !device_.work().idle()) assignment.meanwhile();
  device_.work().synchronize();
}

Scanned GpuScanner::scan(const Assignment& assignment) const {
  const u64 count = std::max<u64>(assignment.batch.size(), 1);
  Trouble& trouble = assignment.trouble;
  // A rank whose queries did not arrive has none either, and must still go the others' way.
  const bool sets_up = assignment.batch.empty() && !trouble.any();
  const bool through_nccl = nccl_ && !sets_up;
  const bool through_mpi = !through_nccl && group_.size() > 1;
  Stopwatch clock;
  Scanned scanned;
  DeviceBuffer<u8> bytes;  // the first stage's outputs, and then the second's inputs
  std::optional<DeviceExchange> exchange;
  trouble.attempt([&] {
    auto evaluation = begin(assignment);
    shard_->for_each_tile([&](const DeviceTile& tile) {
      evaluation->scan(tile);
      if (assignment.meanwhile) assignment.meanwhile();
    });
    bytes = evaluation->finish_scan();
    scanned.evaluation = std::move(evaluation);
    if (through_nccl) exchange.emplace(group_, device_, assignment.stages, std::move(bytes), count);
    if (through_nccl || through_mpi) wait_for_device(assignment);
  });

  if (through_nccl) {
    assignment.seconds.evaluate += clock.lap();
    group_.agree([&] { trouble.rethrow(); });
    exchange->run(*nccl_, *server_, trouble);
    trouble.attempt([&] { bytes = exchange->take_inputs(); });
    exchange.reset();
    scanned.reach = Reach::exchanged;
    assignment.seconds.reduce += clock.lap();
  }

  auto* const second =
      through_mpi ? nullptr : dynamic_cast<HasDeviceStage*>(scanned.evaluation.get());
  if (second != nullptr) scanned.reach = Reach::evaluated;
  trouble.attempt([&] {
    if (second != nullptr) {
      bytes = second->evaluate_on_device(
          rows_of(assignment.stages[1], group_.rank(), group_.size()), std::move(bytes));
    }
    scanned.parts = to_host(bytes, count);
    device_.work().synchronize();
  });
  assignment.seconds.evaluate += clock.lap();
  return scanned;
}

}  // namespace

std::unique_ptr<Scanner> gpu_scanner(const Ranks& group, const Profile& profile,
                                     const Database& database, const Gpu& gpu, u64 host_bytes) {
  return std::make_unique<GpuScanner>(group, profile, database, gpu, host_bytes);
}

}  // namespace octopir
