// Rows as records without keys. They are spilled in the form that is stored.
#include "base/text.hpp"
#include "pack/rows.hpp"
#include "pack/source.hpp"
#include "pack/spill.hpp"

namespace octopir {
namespace {

constexpr u64 kRowsAtOnce = 64 * kKiB;
constexpr u64 kRowWindowBytes = 256 * kKiB;

class SpilledRows final : public Source {
 public:
  SpilledRows(const PackOptions& options, InputFormat format, const fs::path& output,
              Findings& findings)
      : rows_(output), all_lengths_(output) {
    const auto add = [&](const Row& row) {
      // A line as a record has no terminator.
      const std::string_view record =
          row.text.substr(0, row.text.size() - (format == InputFormat::csv ? 0 : 1));
      rows_.append(bytes_of(record));
      all_lengths_.append(bytes_of_plain(static_cast<u32>(record.size())));
    };
    findings = read_rows(options, format, add).findings;
    rows_.flush();
    all_lengths_.flush();
  }

  std::span<const u32> lengths(u64 first) override {
    lengths_.resize(std::min(kRowsAtOnce, all_lengths_.size() / sizeof(u32) - first));
    all_lengths_.read(first, std::span(lengths_));
    return lengths_;
  }

  ByteView read(const Item& item, u64 offset) override {
    const Range wanted{item.bytes_before + offset, item.bytes_before + item.bytes};
    if (!window_.contains(wanted.begin)) {
      window_ = {wanted.begin, std::min(wanted.begin + kRowWindowBytes, rows_.size())};
      buffer_.resize(window_.size());
      rows_.read(window_.begin, ByteSpan(buffer_));
    }
    return {&buffer_[wanted.begin - window_.begin], wanted.overlap(window_).size()};
  }

  std::span<const Name> names() const override { return {}; }
  std::string describe(u64 item) const override { return "data row " + with_commas(item + 1); }

 private:
  Spill rows_;
  Spill all_lengths_;
  std::vector<u32> lengths_;
  Range window_;  ///< the bytes of rows_ that buffer_ holds
  Bytes buffer_;
};

}  // namespace

std::unique_ptr<Source> open_rows(const PackOptions& options, InputFormat format,
                                  const fs::path& output, Findings& findings) {
  return std::make_unique<SpilledRows>(options, format, output, findings);
}

}  // namespace octopir
