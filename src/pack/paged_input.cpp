#include "pack/paged_input.hpp"

#include <map>

#include "base/log.hpp"
#include "base/text.hpp"
#include "layout/columns.hpp"
#include "layout/key_form.hpp"
#include "pack/arrays.hpp"
#include "pack/pack_paged.hpp"
#include "pack/remarks.hpp"
#include "pack/rows.hpp"
#include "pack/source.hpp"
#include "pack/values.hpp"

namespace octopir::paged {
namespace {

KeyRule key_rule_of(const PackOptions& options, InputFormat format) {
  const bool hex = options.key_type == "hex";
  return {.csv = format == InputFormat::csv,
          .ignore_case = options.ignore_case && !hex,
          .hex = hex,
          .indices = options.keys.empty() && format != InputFormat::files};
}

void each_fixed(const FixedRecords& records, const std::string& name,
                const std::function<void(std::string_view)>& visit) {
  const u64 size = records.shape.record_bytes;
  const u64 all_bytes = records.shape.payload_bytes();
  Progress progress("reading " + name, all_bytes);
  Bytes bytes;
  for (u64 done = 0; done < all_bytes; done += bytes.size()) {
    bytes.resize(std::min(round_up(kMiB, size), all_bytes - done));
    records.read(done, bytes);
    for (u64 at = 0; at < bytes.size(); at += size) visit(text_of(bytes).substr(at, size));
    progress.advance(bytes.size());
  }
}

class InputReader {
 public:
  InputReader(const PackOptions& options, InputFormat format, const fs::path& output,
              const VisitEntry& visit)
      : options_(options),
        format_(format),
        rule_(key_rule_of(options, format)),
        output_(output),
        visit_(visit) {}

  InputRead run() && {
    read_.recipe.options = options_;
    read_.recipe.options.format = pack_formats()[static_cast<u64>(format_)];
    if (format_ == InputFormat::files) {
      read_files(*open_files(options_.input));
    } else if (has_fixed_records(format_)) {
      read_fixed(open_fixed(options_, format_, output_));
    } else if (!rule_.indices || format_ == InputFormat::csv || !comment_mark(options_).empty()) {
      read_table();
    } else {
      const std::unique_ptr<Source> lines = open_lines(options_, output_, read_.findings);
      each_item(*lines, [&](const Item& item) { add_item(index_form(item.number), *lines, item); });
    }
    return std::move(read_);
  }

 private:
  void read_table() {
    RowsRead rows = read_rows(options_, format_, std::bind_front(&InputReader::add_row, this));
    read_.columns = std::move(rows.columns);
    read_.findings = std::move(rows.findings);
    read_.recipe.key_columns = std::move(rows.key_columns);
    if (format_ == InputFormat::csv) read_.recipe.options.separator = rows.separator;
  }

  void add_row(const Row& row) {
    if (rule_.indices) {  // a line as a record has no terminator
      return add_next(row.text.substr(0, row.text.size() - (rule_.csv ? 0 : 1)));
    }
    forms_.resize(row.keys.size());
    for (u64 i = 0; i < forms_.size(); ++i) {
      const std::string_view key = row.keys[i].value;
      if (!put_key_form(rule_, key, forms_[i])) {
        refuse_key(row, key,
                   "is not hexadecimal; mend or remove that line, or check --key, --separator and "
                   "--key-type");
      }
      if (rule_.hex && forms_[i].size() < key.size() && is_hash_and_count(key)) {
        refuse_key(row, key, "seems to be a hash and a count; give --separator :");
      }
    }
    if (forms_.size() > 1) {
      std::ranges::sort(forms_);
      forms_.erase(std::unique(forms_.begin(), forms_.end()), forms_.end());
    }
    for (const std::string& form : forms_) visit_({form, row.text});
    read_.records += forms_.size();
  }

  [[noreturn]] void refuse_key(const Row& row, std::string_view key, std::string_view why) const {
    fail(Status::bad_input, "line {} of {} has the key {}, which {}", row.line,
         options_.input == "-" ? "standard input" : options_.input.string(), excerpt(key), why);
  }

  void add_next(std::string_view record) {
    each_part({index_form(read_.records++), record}, options_.split.value_or(0), visit_);
  }

  void read_fixed(const FixedRecords& records) {
    each_fixed(records, options_.input, std::bind_front(&InputReader::add_next, this));
    read_.findings = records.findings;
  }

  void read_files(Source& files) {
    std::vector<Item> items;
    each_item(files, [&](const Item& item) { items.push_back(item); });
    std::map<std::string, std::string_view> names;  // by form
    for (const Name& name : files.names()) {
      std::string form;
      if (!put_key_form(rule_, name.key, form)) {
        fail(Status::bad_input,
             "the name of {} is not hexadecimal; move it, or leave --key-type out",
             (options_.input / name.key).string());
      }
      if (const auto [other, is_new] = names.emplace(form, name.key); !is_new) {
        fail(Status::bad_input, "{} has the files {} and {}, whose names are one key; rename one",
             options_.input.string(), excerpt(other->second), excerpt(name.key));
      }
      add_item(form, files, items[name.item]);
    }
  }

  /// It holds one part at a time.
  void add_item(std::string_view key, Source& source, const Item& item) {
    const u64 part_bytes = options_.split.value_or(kMaxRecordBytes);
    ByteView unused;
    for (u64 part = 0, at = 0; part == 0 || at < item.bytes; ++part) {
      content_.clear();
      while (at < std::min(item.bytes, (part + 1) * part_bytes)) {
        if (unused.empty()) unused = source.read(item, at);
        const u64 count = std::min<u64>(unused.size(), part_bytes - content_.size());
        content_ += text_of(unused.first(count));
        unused = unused.subspan(count);
        at += count;
      }
      visit_({key, content_, part, item.bytes});
    }
    ++read_.records;
  }

  const PackOptions& options_;
  InputFormat format_;
  KeyRule rule_;
  const fs::path& output_;
  const VisitEntry& visit_;
  InputRead read_;
  std::vector<std::string> forms_;
  std::string content_;
};

}  // namespace

InputRead read_input(const PackOptions& options, InputFormat format, const fs::path& output,
                     const VisitEntry& visit) {
  return InputReader(options, format, output, visit).run();
}

Findings pack_paged(const Crew& crew, const PackOptions& options, InputFormat format,
                    const fs::path& output) {
  Description description{
      {.shape = {.key_rule = key_rule_of(options, format), .part_bytes = options.split.value_or(0)},
       .version = options.version.value_or(1)}};
  Findings findings;
  const auto read = [&](const VisitEntry& visit) {
    InputRead input = read_input(options, format, output, visit);
    description.header.shape.records = input.records;
    description.recipe = recipe_text(input.recipe);
    description.columns = column_array(input.columns);
    if (description.columns.size() > kMaxColumnBytes) {
      warn(fmt::format("the columns' names take over {}, and are not kept; --columns renames them",
                       human_bytes(kMaxColumnBytes)));
      description.columns.clear();
    }
    findings = std::move(input.findings);
  };
  write_pages(crew, read, description, output);
  return findings;
}

void pack_paged(const Database& fixed, const fs::path& output) {
  const Description description{
      .header = {.shape = {.records = fixed.shape().records, .key_rule = {.indices = true}},
                 .version = 1},
      .recipe = recipe_text({{.input = {}, .format = "binary"}})};
  const auto read = [&](const VisitEntry& visit) {
    u64 index = 0;
    each_fixed({fixed.shape(), std::bind_front(&Database::load, &fixed)}, fixed.origin(),
               [&](std::string_view record) {
                 visit({index_form(index++), record});
               });
  };
  write_pages({}, read, description, output);
}

}  // namespace octopir::paged
