// What users type: decks, overrides and the words of a command line.
#include "base/text.hpp"

#include "model/network.hpp"
#include "net/address.hpp"
#include "pack/encoding.hpp"
#include "schemes/registry.hpp"
#include "study/keys.hpp"
#include "tests/fuzz/samples.hpp"
#include "tests/fuzz/target.hpp"
#include "tests/support/support.hpp"

namespace octopir::fuzz {
namespace {

using namespace std::string_view_literals;

/// Whether some key could take it.
bool is_plain(const Value& value) {
  if (const auto* list = std::get_if<Value::List>(&value.held))
    return std::ranges::all_of(*list, is_plain);
  if (const auto* text = std::get_if<std::string>(&value.held)) return is_utf8(*text);
  return !std::holds_alternative<Value::Other>(value.held);
}

std::map<std::string, std::string> values_in(const Settings& settings) {
  std::map<std::string, std::string> values;
  for (const auto& [key, setting] : settings.all()) values[key] = setting.value.as_toml();
  return values;
}

/// The results record the deck as it ran, which must read back as the same cases.
void require_round_trip(const Deck& deck) {
  for (u64 k = 0; k < deck.cases(); ++k) {
    const Settings settings = deck.settings_of(k);
    for (const auto& [key, setting] : settings.all()) {
      if (!is_plain(setting.value)) return;
    }
  }
  const u64 last = deck.cases() - 1;
  never_refusing([&] {
    const Deck again(deck.as_toml(), "deck.toml");
    require(values_in(again.settings_of(last)) == values_in(deck.settings_of(last)),
            "the recorded deck is the one that ran");
  });
}

/// A deck, then a zero byte before each override.
void run_deck(Draw& input) {
  std::string_view text = text_of(input.rest());
  const auto next = [&] {
    const std::string_view part = text.substr(0, text.find('\0'));
    text.remove_prefix(std::min(part.size() + 1, text.size()));
    return part;
  };
  refusing_only_as(Status::bad_input, [&] {
    Deck deck(std::string(next()), "deck.toml");
    while (!text.empty()) deck.override_with(next());
    deck.label_of(deck.cases() - 1);
    const Settings settings = checked_settings(deck, deck.cases() - 1);
    require_round_trip(deck);
    settings.byte_count("run.memory_bytes", 1);
    settings.integers("query.indices");
    settings.texts("query.keys");
    make_scheme({64, 16}, settings);
  });
}

std::vector<Bytes> deck_seeds() {
  std::vector<Bytes> seeds{copy_of(bytes_of(
      "scheme.name = 'chor'\nrun = {memory_bytes = '2 GiB'}\nquery.keys = [\"a\\tb\"]\0"
      "sweep.scheme.servers=[2, 3]\0database.path=a b.csv\0query.indices = [0x10, 1_000]"sv))};
  for (const Settings& settings : sample_schemes()) {
    std::string deck;
    for (const auto& [key, value] : values_in(settings)) deck += key + " = " + value + '\n';
    seeds.push_back(copy_of(bytes_of(deck)));
  }
  for (const char* name : {"small.toml", "robust.toml", "zones-dj.toml"})
    seeds.push_back(contents_of(test::source_directory() / "inputs" / name));
  return seeds;
}

/// Nothing is sent to a URL, and no name is looked up. That is why --listen is not here.
void check_url(const std::string& word) {
  const Url url(word);
  const bool here = url.host == "localhost" || url.host.starts_with("127.") ||
                    (url.host.starts_with('[') && url.host.ends_with("1]"));
  require(here || url.text.starts_with("https://"), "plain HTTP stays on this machine");
  never_refusing([&] {
    const Url again(url.text);
    require(again.host == url.host && again.port == url.port, "the URL used is the one checked");
  });
}

void check_network(const std::string& word) {
  const model::Network network = model::network_from(word);
  require(std::isnormal(network.download_seconds(1)) && network.upload_seconds(1) > 0,
          "a network has speeds");
}

void check_printable(const std::string& word) {
  const std::string shown = printable(word);
  for (u64 i = 0; i < shown.size(); ++i) {
    const auto byte = static_cast<u8>(shown[i]);
    const bool c1 = byte == 0xC2 && (shown[i + 1] & 0xE0) == 0x80;
    require(byte >= 0x20 && byte != 0x7F && !c1, "no control character reaches a terminal");
  }
}

/// A byte that says what the word is for, then the word.
void run_word(Draw& input) {
  constexpr std::array kChecks{check_url, check_network, check_printable};
  const auto check = input.one_of(kChecks);
  const std::string_view word = text_of(input.rest());
  refusing_only_as(Status::bad_input, [&] { check(std::string(word.substr(0, word.find('\0')))); });
}

std::vector<Bytes> word_seeds() {
  std::vector<Bytes> seeds;
  for (const auto seed : {"\0https://pir.example:8443/zones/"sv, "\0http://[::1]:80"sv,
                          "\0http://127.0.0.1"sv, "\0HTTP://LocalHost/a/../b"sv, "\1home"sv,
                          "\1"
                          "2.5/1e3"sv,
                          "\2\x1b[0m \xc2\x9b \xc3\xa9"sv})
    seeds.push_back(copy_of(bytes_of(seed)));
  return seeds;
}

}  // namespace

std::vector<Target> text_targets() {
  return {{"deck", run_deck, deck_seeds}, {"word", run_word, word_seeds}};
}

}  // namespace octopir::fuzz
