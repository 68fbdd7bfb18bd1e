// A scratch directory for each test, and ways to fill it and to read a database back.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>
#include <string>

#include "base/error.hpp"
#include "base/log.hpp"
#include "pack/pack.hpp"
#include "tests/support/records.hpp"

namespace octopir {

class Scratch : public testing::Test {
 protected:
  void SetUp() override {
    mute_log();
    std::string pattern = testing::TempDir() + "octopir-XXXXXX";
    ASSERT_NE(mkdtemp(pattern.data()), nullptr);
    directory_ = pattern;
  }
  void TearDown() override { fs::remove_all(directory_); }

  fs::path path(const std::string& name) const { return directory_ / name; }

  fs::path write(const std::string& name, std::string_view content) const {
    fs::create_directories(path(name).parent_path());
    std::ofstream(path(name), std::ios::binary) << content;
    return path(name);
  }

  /// Packs `input` in its default format, as db.h5.
  fs::path packed(const fs::path& input) const {
    pack({.input = input, .format = {}, .record_bytes = {}}, path("db.h5"));
    return path("db.h5");
  }

 private:
  fs::path directory_;
};

using test::index_of;

inline std::string record_of(const Database& database, u64 index) {
  return test::look_up(database, database, {.index = index}).value();
}

/// Matches a function that throws an Error with this status, whose message contains `words`.
inline auto fails(Status status, const std::string& words) {
  return testing::Throws<Error>(
      testing::AllOf(testing::Property(&Error::status, status),
                     testing::Property(&Error::what, testing::HasSubstr(words))));
}

}  // namespace octopir
