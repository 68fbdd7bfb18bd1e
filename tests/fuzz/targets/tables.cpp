// What users pack: lines, CSV, JSON Lines and NumPy arrays.
#include "layout/keyed.hpp"
#include "layout/published.hpp"
#include "pack/containers.hpp"
#include "pack/csv_splitter.hpp"
#include "pack/encoding.hpp"
#include "pack/pack.hpp"
#include "tests/fuzz/samples.hpp"
#include "tests/fuzz/target.hpp"
#include "tests/support/records.hpp"

namespace octopir::fuzz {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kSeparators = ",;\t| \"";

using Table = std::vector<std::vector<std::string>>;

/// The whole rows of `text`, as far as any fault.
Table split(const csv::Syntax& syntax, std::string_view text) {
  Table rows;
  csv::Splitter splitter(syntax);
  for (u64 number = 1; !text.empty(); ++number) {
    const u64 end = std::min(text.size(), text.find_first_of("\r\n"));
    const auto got = splitter.take({text.substr(0, end), text.substr(end, 1), number});
    text.remove_prefix(std::min<u64>(text.size(), end + 1));
    if (got == csv::Splitter::Got::fault) break;
    if (got != csv::Splitter::Got::row || splitter.size() == 0) continue;
    rows.emplace_back();
    for (u64 i = 0; i < splitter.size(); ++i) rows.back().emplace_back(splitter[i]);
  }
  return rows;
}

void run_splitter(Draw& input) {
  const csv::Syntax syntax{.separator = input.one_of(kSeparators),
                           .quotes = static_cast<csv::Quotes>(input.byte() % 3),
                           .padded = input.flag()};
  const Table rows = split(syntax, text_of(input.rest()));
  std::string quoted;
  for (const std::vector<std::string>& row : rows) {
    for (const std::string& field : row) {
      quoted += '"' + keyed::canonical({.csv = true}, field) + "\",";
    }
    quoted.back() = '\n';
  }
  require(split({}, quoted) == rows, "any rows, written with quotes, are read back the same");
}

std::vector<Bytes> splitter_seeds() {
  return {copy_of(bytes_of("\0\0\0a,\"b\"\"c\",\r\n\"x\ny\",d\"e\n"sv)),
          copy_of(bytes_of("\1\2\1 a\\; ; \"b\" ;\t\r\r;\n"sv))};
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

/// Three bytes of options, then five that are text and may be empty, then the file.
void run_pack(Draw& input) {
  PackOptions options;
  constexpr std::array kFormats{"lines", "csv", "jsonl", "npy"};
  options.format = kFormats[input.byte() % kFormats.size()];
  options.header = !input.flag();
  options.ignore_case = input.flag();
  if (const std::string key = input.text(); !key.empty()) options.keys = {key};
  for (auto* option : {&options.separator, &options.quotes, &options.comment, &options.encoding}) {
    if (std::string given = input.text(); !given.empty()) *option = std::move(given);
  }
  const std::string text(text_of(input.rest()));
  // Compressed input may be of any size.
  if (const Container* container = container_of(text);
      container && container->kind != Container::Kind::npy)
    return;
  options.input = scratch_file("input", bytes_of(text));
  const fs::path output = scratch_path("packed.h5");
  refusing_only_as(Status::bad_input, [&] { pack(options, output); });

  never_refusing([&] {
    const DatabaseFile database(output);
    database.check();
    require(database.shape().payload_bytes() <= 3 * text.size() + 64 * kKiB, "little is wasted");
    const Bytes body = publish_body(database);
    const PublishedDirectory directory(open_head(publish_head(database), "head"), body, "body");
    if (!options.keys.empty()) return require_every_key_found(database, directory);
    const std::string records = all_records(database, directory);
    const bool as_it_is = !options.comment && !options.encoding && is_utf8(text) &&
                          !text.starts_with(kUtf8Mark) &&
                          text.find_first_of("\r\0\x1A"sv) == text.npos;
    if (options.format == "lines" && as_it_is)
      require(records == (text.ends_with('\n') ? text : text + '\n'), "lines come back whole");
  });
}

std::vector<Bytes> pack_seeds() {
  std::vector<Bytes> seeds;
  for (
      const auto seed :
      {"\0\0\0\0\0\0\0\0one\n\nthree"sv, "\0\0\1\0011\1:\0\0\0root:x\nRoot:y\nnews:z\n"sv,
       "\1\0\0\0\0\0\0\0k;v\r\n1;\"a\r\nb\"\r\n2;c\r\n"sv,
       "\1\0\1\4name\0\0\0\0\xEF\xBB\xBFid,name\n1,\"\xC3\x89 \"\"x\"\"\"\n2,z\n"sv,
       "\1\1\0\0012\3tab\4none\0\6latin11\tx\n2\t\xE9\n\n3\tx\n"sv,
       "\1\0\0\1k\0\0\0\0\xFF\xFEk\0,\0v\0\n\0=\xD8\0\xDE,\0y\0\n\0"sv,
       "\0\0\0\0012\5space\0\1#\0# hosts\n::1  a b # c\n"sv,
       "\2\0\0\3a.b\0\0\0\0{\"a\":{\"b\":\"\\u00e9\"},\"c\":[1.0]}\n"sv,
       "\3\0\0\0\0\0\0\0\x93NUMPY\1\0\x32\0{'descr':'<u2','fortran_order':False,'shape':(2,)}wxyz"sv})
    seeds.push_back(copy_of(bytes_of(seed)));
  return seeds;
}

}  // namespace

std::vector<Target> table_targets() {
  return {{"splitter", run_splitter, splitter_seeds}, {"pack", run_pack, pack_seeds}};
}

}  // namespace octopir::fuzz
