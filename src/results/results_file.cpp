#include "results/results_file.hpp"

#include <fmt/ranges.h>

#include <cstdint>
#include <functional>

#include "base/log.hpp"
#include "base/text.hpp"
#include "kernels/runtime/isa.hpp"
#include "results/attributes.hpp"
#include "results/earlier.hpp"
#include "results/memory_file.hpp"
#include "results/version.hpp"

namespace octopir {
namespace {

using h5::check;
using h5::Handle;

Digest digest_of(const fs::path& path) {
  File file = File::for_reading(path);
  Sha256 hash;
  Bytes piece(64 * kKiB);
  while (const u64 size = file.read(piece)) hash.add(ByteView(piece).first(size));
  return hash.finish();
}

/// The newest instructions that the processor has and OCTOPIR_ISA allows.
kernels::Isa newest_isa() {
  using enum kernels::Feature;
  using kernels::Isa;
  if (std::ranges::any_of(std::array{ifma, gfni, vaes, vnni}, kernels::usable)) return Isa::avx512;
  return usable(avx512f) ? Isa::avx512f : usable(avx2) ? Isa::avx2 : Isa::portable;
}

/// The enumeration that h5py reads as `bool`.
Handle boolean_type() {
  Handle type(H5Tenum_create(H5T_STD_I8LE));
  for (const std::int8_t value : {0, 1}) {
    check(H5Tenum_insert(type, value == 0 ? "FALSE" : "TRUE", &value));
  }
  return type;
}

void set_attributes(hid_t object, const Json& attributes) {
  for (const auto& [name, value] : attributes.items()) {
    if (value.is_boolean()) {
      const std::int8_t flag = value.get<bool>() ? 1 : 0;
      h5::set_attribute(object, name.c_str(), boolean_type(), &flag);
    } else if (value.is_number()) {
      h5::set_attribute(object, name.c_str(), value.get<u64>());
    } else {
      h5::set_attribute(object, name.c_str(),
                        value.is_string() ? value.get<std::string>() : dump(value));
    }
  }
}

/// A dataset of `values`, with one dimension unless `extents` says otherwise.
template <class T>
void write(hid_t group, const char* name, const char* units, hid_t type,
           const std::vector<T>& values, std::vector<hsize_t> extents = {}) {
  if (extents.empty()) extents = {values.size()};
  const Handle dataset(
      H5Dcreate2(group, name, type, h5::space(extents), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
  if (!values.empty()) check(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
  h5::set_attribute(dataset, "units", std::string(units));
}

template <class T, class Items, class Field>
std::vector<T> column(const Items& items, Field field) {
  std::vector<T> values;
  values.reserve(items.size());
  for (const auto& item : items) values.push_back(std::invoke(field, item));
  return values;
}

void write_lookups(hid_t group, const Case& job, const Outcome& outcome) {
  const auto index = [](const Target& t) { return t.index ? std::int64_t(*t.index) : -1; };
  const auto verified = [](const Fetched& f) { return f.problem.empty(); };
  const auto record = [](const Fetched& f) {
    return hvl_t{f.record.size(), const_cast<u8*>(f.record.data())};
  };
  const auto& fetched = outcome.fetched;
  write(group, "index", "record number", H5T_STD_I64LE, column<std::int64_t>(job.targets, index));
  write(group, "verified", "boolean", boolean_type(), column<std::int8_t>(fetched, verified));
  write(group, "record", "bytes", Handle(H5Tvlen_create(H5T_STD_U8LE)),
        column<hvl_t>(fetched, record));
  write(group, "query_bytes", "bytes", H5T_STD_U64LE, column<u64>(fetched, &Fetched::query_bytes));
  write(group, "reply_bytes", "bytes", H5T_STD_U64LE, column<u64>(fetched, &Fetched::reply_bytes));
  write(group, "suspects", "server number", H5T_STD_U64LE,
        column<u64>(outcome.suspects, std::identity{}));
}

void write_seconds(hid_t group, const Case& job, const Outcome& outcome) {
  const auto per_pass = [&](const char* name, double Pass::*field) {
    write(group, name, "seconds", H5T_IEEE_F64LE, column<double>(outcome.passes, field));
  };
  const auto per_pass_and_rank = [&](const char* name, double Phases::*field) {
    std::vector<double> values;
    for (const Pass& pass : outcome.passes) {
      for (const Phases& phases : pass.ranks) values.push_back(phases.*field);
    }
    write(group, name, "seconds", H5T_IEEE_F64LE, values,
          {outcome.passes.size(), job.placement.ranks});
  };
  per_pass("query", &Pass::query);
  per_pass("answer", &Pass::answer);
  per_pass("decode", &Pass::decode);
  if (job.deployment.baseline) per_pass("read", &Pass::read);
  per_pass_and_rank("broadcast", &Phases::broadcast);
  per_pass_and_rank("evaluate", &Phases::evaluate);
  per_pass_and_rank("reduce", &Phases::reduce);
  write(group, "bound", "seconds", H5T_IEEE_F64LE, outcome.bound_seconds);
  write(group, "setup", "seconds", H5T_IEEE_F64LE, outcome.setup_seconds);
}

/// The root has these, and so has each case, since a resumed run may get other nodes.
Json machine_of(const World& world) {
  return {{"hosts", fmt::format("{}", fmt::join(world.hosts, ","))},
          {"processor", kernels::processor_name()}};
}

void warn_measured_twice(u64 k) {
  warn(fmt::format("another job has measured case {} too; the results keep its times, not these",
                   k));
}

}  // namespace

const std::string& build_digest() {
  static const std::string digest = []() -> std::string {
    try {
      return hex(digest_of("/proc/self/exe"));
    } catch (const Error&) {
      return "unknown";  // a site may install programs that can be run but not read
    }
  }();
  return digest;
}

void refuse_to_resume(const fs::path& path, const std::string& difference) {
  fail(Status::bad_input,
       "cannot resume {}: it was written with {}; run as before, or start afresh without --resume",
       path.string(), difference);
}

struct ResultsFile::Contents {
  Contents(const Study& study, const World& world) {
    set_attributes(file, {{"format", "octopir-results"},
                          {"format_version", kResultsVersion},
                          {"format_revision", kResultsRevision},
                          {"version", kVersion},
                          {"commit", kCommit},
                          {"build", build_digest()},
                          {"deck", study.deck.as_toml()}});
    set_attributes(file, machine_of(world));
  }

  /// Removes any case `k`, and returns the name for a new one.
  std::string make_room(u64 k) {
    std::string name = std::to_string(k);
    if (cases.erase(k) > 0) check(H5Ldelete(groups, name.c_str(), H5P_DEFAULT));
    return name;
  }

  /// The case `name` of another file, as case `k`.
  void copy(hid_t other, const std::string& name, u64 k) {
    const std::string now = make_room(k);
    check(H5Ocopy(other, ("cases/" + name).c_str(), groups, now.c_str(), H5P_DEFAULT, H5P_DEFAULT));
    const Handle group(H5Gopen2(groups, now.c_str(), H5P_DEFAULT));
    if (check(H5Aexists(group, "commit")) == 0) {
      h5::set_attribute(group, "commit", h5::text_in(other, "commit"));
    }
    cases[k] = case_in(group);
  }

  Handle file = h5::create_in_memory();
  Handle groups = h5::create_group(file, "cases");
  SavedCases cases;
};

ResultsFile::ResultsFile(const Study& study, const World& world)
    : study_(study), world_(world), contents_(std::make_unique<Contents>(study, world)) {}

ResultsFile::~ResultsFile() = default;

const SavedCases& ResultsFile::cases() const { return contents_->cases; }

bool ResultsFile::add(u64 k, const Case& job, const World& team, const Outcome& outcome) {
  if (const auto there = cases().find(k); there != cases().end()) {
    if (there->second.measured) warn_measured_twice(k);
    if (there->second.measured || !outcome.finished) return false;
  }
  const Handle group = h5::create_group(contents_->groups, contents_->make_room(k));
  Json attributes = attributes_of(job, team);
  if (outcome.finished) {
    attributes.update({{"device", outcome.hardware.device}, {"gpus", outcome.gpus}});
  }
  set_attributes(group, attributes);
  set_attributes(group, machine_of(team));
  const auto& failure = outcome.failure;
  set_attributes(group, {{"status", failure ? failure->what() : "ok"},
                         {"exit_status", failure ? static_cast<u64>(failure->status()) : 0},
                         {"commit", kCommit},
                         {"settings", json_of(study_.settings_of(k))},
                         {"database_digest", hex(job.database().digest())},
                         {"isa", kernels::name_of(newest_isa())},
                         {"kernel", outcome.hardware.kernel},
                         {"streamed", outcome.hardware.streams},
                         {"resident_bytes", outcome.hardware.resident_bytes},
                         {"nccl", outcome.hardware.nccl},
                         {"oversubscribed", outcome.oversubscribed},
                         {"setup_cached", outcome.setup_cached}});
  if (outcome.finished) {
    write_lookups(group, job, outcome);
    write_seconds(h5::create_group(group, "seconds"), job, outcome);
    write(group, "peak_bytes", "bytes", H5T_STD_U64LE, outcome.peak_bytes);
    write(group, "node", "node number", H5T_STD_U64LE, outcome.nodes);
  }
  contents_->cases[k] = case_in(group);
  return true;
}

void ResultsFile::merge(const fs::path& path) {
  const Earlier earlier = open_earlier(path, study_, world_);
  auto merged = std::make_unique<Contents>(study_, world_);
  try {
    h5::copy_missing(earlier.file, merged->file);  // a user's own notes
    for (const auto& [k, name] : earlier.names) merged->copy(earlier.file, name, k);
  } catch (const h5::Failure& failure) {
    fail(Status::bad_input, "{}: damaged ({}); start afresh without --resume", path.string(),
         failure.what());
  }
  for (const auto& [k, mine] : cases()) {
    const auto theirs = merged->cases.find(k);
    if (theirs == merged->cases.end() || (mine.measured && !theirs->second.measured)) {
      merged->copy(contents_->file, std::to_string(k), k);
    } else if (mine.measured && mine.answer_seconds != theirs->second.answer_seconds) {
      warn_measured_twice(k);
    }
  }
  contents_ = std::move(merged);
}

Bytes ResultsFile::image() const { return h5::image_of(contents_->file); }

}  // namespace octopir
