#include "cli/record_json.hpp"

#include <openssl/evp.h>

#include "base/range.hpp"
#include "base/text.hpp"
#include "layout/columns.hpp"
#include "results/attributes.hpp"

namespace octopir::cli {
namespace {

std::string base64(ByteView bytes) {
  static_assert(kMaxRecordBytes <= std::numeric_limits<int>::max() / 4 * 3);
  std::string text(4 * ceil_div(bytes.size(), 3) + 1, '\0');
  text.resize(EVP_EncodeBlock(reinterpret_cast<u8*>(text.data()), bytes.data(),
                              static_cast<int>(bytes.size())));
  return text;
}

/// As text if the bytes are UTF-8, and otherwise under `name`_base64.
void add_bytes(Json& object, const std::string& name, ByteView bytes) {
  Json text = text_of(bytes);
  try {
    static_cast<void>(text.dump());
    object[name] = std::move(text);
  } catch (const Json::type_error&) {
    object[name + "_base64"] = base64(bytes);
  }
}

Json rows_json(std::span<const std::string> names, ByteView record) {
  Json rows = Json::array();
  for (const NamedRow& row : rows_by_name(names, record)) {
    Json& object = rows.emplace_back(Json::object());
    for (const auto& [name, field] : row) add_bytes(object, name, bytes_of(field));
  }
  return rows;
}

}  // namespace

std::string record_json(const Directory& directory, const Target& target, const Fetched& fetched) {
  Json line = Json::object();
  if (target.key) {
    add_bytes(line, "key", bytes_of(*target.key));
  } else {
    line["index"] = target.index.value_or(0);
  }
  line["found"] = fetched.found;
  if (!fetched.too_long.empty()) {
    line["error"] = fetched.too_long;
  } else if (fetched.found) {
    add_bytes(line, "record", fetched.record);
    const std::vector<std::string> names = column_names_in(directory);
    if (!names.empty()) line["rows"] = rows_json(names, fetched.record);
  }
  return printable_json(dump(line)) + '\n';
}

}  // namespace octopir::cli
