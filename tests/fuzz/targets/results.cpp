// The results file of an earlier run, as --resume reads it.
#include "results/checksum.hpp"
#include "results/earlier.hpp"
#include "results/memory_file.hpp"
#include "tests/fuzz/samples.hpp"
#include "tests/fuzz/target.hpp"
#include "tests/support/support.hpp"

namespace octopir::fuzz {
namespace {

/// Removes members of the first case, or puts others of any type in their place, as a user's script
/// might. HDF5 then drops the checksum.
void change_case(const fs::path& path, Draw& input) {
  constexpr std::array kAttributes{"scheme", "security", "database_digest", "database_bytes",
                                   "ranks",  "threads",  "exit_status",     "status"};
  constexpr std::array kDatasets{"seconds/setup", "seconds/answer", "query_bytes", "reply_bytes"};
  const std::array types{H5T_STD_U64LE, H5T_STD_I8BE, H5T_IEEE_F64LE, H5T_C_S1};
  const h5::Handle file(H5Fopen(path.c_str(), H5F_ACC_RDWR, h5::unlocked_access()));
  const h5::Handle group(H5Gopen2(file, "cases/0", H5P_DEFAULT));
  while (!input.empty()) {
    const u8 kind = input.byte() % 5;
    const hid_t type = input.one_of(types);
    const std::array<u64, 2> values{input.number(), 1};
    const char* name = kind < 3 ? input.one_of(kAttributes) : input.one_of(kDatasets);
    if (kind < 3 && H5Aexists(group, name) > 0) h5::check(H5Adelete(group, name));
    if (kind >= 3 && h5::has_link(group, name)) h5::check(H5Ldelete(group, name, H5P_DEFAULT));
    if (kind == 1) h5::set_attribute(group, name, input.text());
    if (kind == 2) h5::set_attribute(group, name, type, values.data());
    if (kind != 4) continue;
    const std::array<hsize_t, 1> extents{input.byte() % (values.size() + 1)};
    const h5::Handle set(
        H5Dcreate2(group, name, type, h5::space(extents), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    h5::check(H5Dwrite(set, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
  }
}

/// Whether the file has a checksum, whether to change its members or its bytes, then the changes.
void run_results(Draw& input) {
  h5::start();
  const char* name = input.flag() ? "results-v1-checksum.h5" : "results-v1.h5";
  const Bytes sound = contents_of(test::source_directory() / "tests/golden" / name);
  const bool members = input.flag();
  const Bytes bytes = members ? sound : input.edited(sound, true);
  const fs::path path = scratch_file("results.h5", bytes);
  if (members) change_case(path, input);

  refusing_only_as(Status::bad_input, [&] {
    const h5::Handle file = open_results(path);
    require(members || bytes == sound || !checksum_in(File::for_reading(path)),
            "a checksum shows damage");
    const h5::Handle cases(H5Gopen2(file, "cases", H5P_DEFAULT));
    for (const std::string& link : h5::links_in(cases)) {
      case_in(h5::Handle(H5Gopen2(cases, link.c_str(), H5P_DEFAULT)));
    }
  });
}

std::vector<Bytes> results_seeds() {
  return {joined({Bytes{0, 0}, kIdleEdit}),
          joined({Bytes{1, 0}, kIdleEdit}),
          {0, 1, 2, 0, 1, 9, 4},      // ranks is 9
          {0, 1, 4, 2, 1, 9, 1, 2}};  // two other times
}

}  // namespace

std::vector<Target> results_targets() { return {{"results", run_results, results_seeds}}; }

}  // namespace octopir::fuzz
