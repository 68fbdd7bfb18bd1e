#include "pack/crew.hpp"

#include <unistd.h>

#include <mutex>

#include "base/log.hpp"
#include "base/parallel.hpp"

namespace octopir {

Crew::Crew(const Ranks& ranks)
    : ranks_(ranks), spans_nodes_(ranks.on_this_node().size() < ranks.size()) {}

void Crew::agree(const std::function<void()>& work) const {
  if (ranks_) return ranks_->agree(work);
  work();
}

void Crew::on_leader(const std::function<void()>& work) const {
  agree([&] {
    if (leads()) work();
  });
}

void Crew::each(u64 count, const std::function<void(u64)>& task, const std::string& activity,
                u64 bytes) const {
  const Range all{0, count};
  const Range mine = ranks_ ? all.part(ranks_->rank(), ranks_->size()) : all;
  agree([&] {
    Progress progress(activity, bytes);
    std::mutex mutex;
    parallel_for(mine.size(), [&](u64 i) {
      task(mine.begin + i);
      const std::scoped_lock lock(mutex);
      progress.advance(Range{0, bytes}.part(i, mine.size()).size());
    });
  });
}

void Crew::pool_bytes(ByteSpan bytes) const {
  if (!ranks_) return;
  ranks_->xor_to_leader(bytes);
  ranks_->broadcast(bytes);
}

File Crew::open(const fs::path& leaders_path, const fs::path& shown_as) const {
  std::string path = leads() ? fs::absolute(leaders_path).string() : "";
  if (ranks_) path = ranks_->broadcast_text(path);
  std::optional<File> file;
  agree([&] {
    try {
      file.emplace(File::for_update(path, shown_as));
    } catch (const Error& error) {
      if (leads()) throw;
      fail(Status::environment, "{}; with several ranks, write to a file that all nodes share",
           error.what());
    }
  });
  return *std::move(file);
}

void Crew::publish(const File& file) const {
  agree([&] {
    if (spans_nodes_ && fdatasync(file.descriptor()) != 0) fail_errno(file.name());
  });
}

}  // namespace octopir
