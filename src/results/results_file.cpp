#include "results/results_file.hpp"

#include <fmt/ranges.h>

#include <cstdint>
#include <functional>

#include "base/text.hpp"
#include "kernels/runtime/isa.hpp"
#include "results/attributes.hpp"
#include "results/destination.hpp"
#include "results/version.hpp"
#include "store/hdf5.hpp"

namespace octopir {
namespace {

using h5::check;
using h5::Handle;

Handle file_in_memory() {
  h5::start();
  const Handle access(H5Pcreate(H5P_FILE_ACCESS));
  check(H5Pset_fapl_core(access, 64 * kKiB, /*backing_store=*/false));
  // HDF5 first looks on the disk for a file of this name: give it one that cannot be there.
  return Handle(H5Fcreate("/dev/null/results", H5F_ACC_TRUNC, H5P_DEFAULT, access));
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

struct ResultsFile::Open {
  Handle file = file_in_memory();
  Handle cases = h5::create_group(file, "cases");
};

ResultsFile::ResultsFile(const Study& study, const World& world)
    : study_(study), world_(world), open_(std::make_unique<Open>()) {
  set_attributes(open_->file, {{"format", "octopir-results"},
                               {"format_version", kResultsVersion},
                               {"version", kVersion},
                               {"commit", kCommit},
                               {"build", build_digest()},
                               {"deck", study.deck.as_toml()}});
  set_attributes(open_->file, machine_of(world));
}

ResultsFile::~ResultsFile() = default;

void ResultsFile::add(u64 k, const Case& job, const Outcome& outcome) {
  const std::string name = std::to_string(k);
  if (check(H5Lexists(open_->cases, name.c_str(), H5P_DEFAULT)) > 0) {
    check(H5Ldelete(open_->cases, name.c_str(), H5P_DEFAULT));
  }
  const Handle group = h5::create_group(open_->cases, name);
  Json attributes = attributes_of(job, world_);
  if (outcome.finished) {
    attributes.update({{"device", outcome.hardware.device}, {"gpus", outcome.gpus}});
  }
  set_attributes(group, attributes);
  set_attributes(group, machine_of(world_));
  const auto& failure = outcome.failure;
  set_attributes(group, {{"status", failure ? failure->what() : "ok"},
                         {"exit_status", failure ? static_cast<u64>(failure->status()) : 0},
                         {"settings", json_of(study_.settings_of(k))},
                         {"database_digest", hex(job.database().digest())},
                         {"isa", kernels::name_of(newest_isa())},
                         {"kernel", outcome.hardware.kernel},
                         {"streamed", outcome.hardware.streams},
                         {"nccl", outcome.hardware.nccl}});
  if (!outcome.finished) return;
  write_lookups(group, job, outcome);
  write_seconds(h5::create_group(group, "seconds"), job, outcome);
  write(group, "peak_bytes", "bytes", H5T_STD_U64LE, outcome.peak_bytes);
  write(group, "node", "node number", H5T_STD_U64LE, outcome.nodes);
}

void ResultsFile::copy(u64 k, const fs::path& other) {
  const std::string name = fmt::format("/cases/{}", k);
  try {
    const Handle from(H5Fopen(other.c_str(), H5F_ACC_RDONLY, h5::unlocked_access()));
    check(H5Ocopy(from, name.c_str(), open_->file, name.c_str(), H5P_DEFAULT, H5P_DEFAULT));
  } catch (const h5::Failure& failure) {
    fail(Status::bad_input, "{}: case {} is damaged ({}); start afresh without --resume",
         other.string(), k, failure.what());
  }
}

Bytes ResultsFile::image() const {
  check(H5Fflush(open_->file, H5F_SCOPE_GLOBAL));
  Bytes bytes(check(H5Fget_file_image(open_->file, nullptr, 0)));
  check(H5Fget_file_image(open_->file, bytes.data(), bytes.size()));
  return bytes;
}

}  // namespace octopir
