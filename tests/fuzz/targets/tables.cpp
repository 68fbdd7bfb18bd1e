// What users pack: lines and CSV.
#include "layout/keyed.hpp"
#include "layout/published.hpp"
#include "pack/csv_splitter.hpp"
#include "pack/pack.hpp"
#include "pack/text_input.hpp"
#include "tests/fuzz/samples.hpp"
#include "tests/fuzz/target.hpp"
#include "tests/support/records.hpp"

namespace octopir::fuzz {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kSeparators = ",;\t| ";

/// The rows, as their fields' text and ends, or nothing if the text is refused.
auto split(decltype(csv::splitter) make, csv::Syntax syntax, std::string_view text, u64 piece) {
  std::optional<std::vector<std::pair<std::string, std::vector<u64>>>> rows(std::in_place);
  const auto splitter =
      make(syntax, [&](const csv::Fields& row) { rows->emplace_back(row.text, row.ends); });
  for (u64 at = 0; rows && at < text.size(); at += piece) {
    if (!splitter->feed(text.substr(at, piece))) rows.reset();
  }
  return rows;
}

/// Digests depend on the rows, so libcsv and the splitter that stands in for it must agree.
void run_splitter(Draw& input) {
  const csv::Syntax syntax{input.one_of(kSeparators), input.flag()};
  const u64 piece = 1 + input.byte();
  const std::string_view text = text_of(input.rest());
  require(split(csv::own_splitter, syntax, text, piece) ==
              split(csv::splitter, syntax, text, text.size()),
          "both splitters give the same rows, in whatever pieces the text comes");
}

std::vector<Bytes> splitter_seeds() {
  return {copy_of(bytes_of("\0\0\2a,\"b\"\"c\",\r\n\"x\ny\",d\"e\n"sv)),
          copy_of(bytes_of("\1\1\0 a ; \"b\" ;\t\r\r;\n"sv))};
}

/// Every record, each followed by a line feed.
std::string all_records(const DatabaseFile& database, const Directory& directory) {
  std::string all;
  for (u64 index = 0; index < database.shape().records; ++index) {
    all.append(test::look_up(database, directory, {.index = index}).value()).push_back('\n');
  }
  return all;
}

void require_every_key_found(const DatabaseFile& database, const Directory& directory) {
  const Shape& shape = database.shape();
  u64 keys = 0;
  for (u64 number = 0; number < shape.blocks; ++number) {
    const Bytes block = database.block(number);
    ByteView content = checked_content(number, block);
    for (; const auto entry = keyed::take_entry(content); ++keys) {
      std::string key(entry->spelled_key());
      for (u64 i = 0; shape.key_rule.csv && i < key.size(); ++i) {
        if (key[i] == '"') key.erase(i + 1, 1);
      }
      const std::vector<u64> places = test::address_in(directory, {.key = key}).blocks;
      require(places[0] == number || places[1] == number, "a key is where its hash says");
      require(test::look_up(database, directory, {.key = key}) == entry->rows,
              "a key fetches its own rows");
    }
  }
  require(keys == database.header().keys, "the header counts the keys");
}

/// Three bytes of options, the key's column and the separator if they are given, then the file.
void run_pack(Draw& input) {
  PackOptions options;
  options.format = input.flag() ? "csv" : "lines";
  options.header = !input.flag();
  options.ignore_case = input.flag();
  for (std::optional<std::string>* option : {&options.key, &options.separator}) {
    if (std::string given = input.text(); !given.empty()) *option = std::move(given);
  }
  const std::string text(text_of(input.rest()));
  options.input = scratch_file("input", bytes_of(text));
  const fs::path output = scratch_path("packed.h5");
  refusing_only_as(Status::bad_input, [&] { pack(options, output); });

  never_refusing([&] {
    const DatabaseFile database(output);
    database.check();
    require(database.shape().payload_bytes() <= 3 * text.size() + 64 * kKiB, "little is wasted");
    const Bytes body = publish_body(database);
    const PublishedDirectory directory(open_head(publish_head(database), "head"), body, "body");
    if (options.key) return require_every_key_found(database, directory);
    const std::string records = all_records(database, directory);
    if (options.format == "lines" && !text.starts_with(kUtf8Mark) && text.find('\r') > text.size())
      require(records == (text.ends_with('\n') ? text : text + '\n'), "lines come back whole");
  });
}

std::vector<Bytes> pack_seeds() {
  std::vector<Bytes> seeds;
  for (const auto seed : {"\0\0\0\0\0one\n\nthree"sv, "\0\0\1\0011\1:root:x\nRoot:y\nnews:z\n"sv,
                          "\1\0\0\0\0k;v\r\n1;\"a\r\nb\"\r\n2;c\r\n"sv,
                          "\1\0\1\4name\0\xEF\xBB\xBFid,name\n1,\"\xC3\x89 \"\"x\"\"\"\n2,z\n"sv,
                          "\1\1\0\0012\3tab1\tx\n2\ty\n\n3\tx\n"sv,
                          "\1\0\0\1k\0\xFF\xFEk\0,\0v\0\n\0=\xD8\0\xDE,\0y\0\n\0"sv})
    seeds.push_back(copy_of(bytes_of(seed)));
  return seeds;
}

}  // namespace

std::vector<Target> table_targets() {
  return {{"splitter", run_splitter, splitter_seeds}, {"pack", run_pack, pack_seeds}};
}

}  // namespace octopir::fuzz
