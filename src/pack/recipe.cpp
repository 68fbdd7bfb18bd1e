#include "pack/recipe.hpp"

#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "store/container.hpp"

namespace octopir {
namespace {

template <class AnyRecipe, class Visit>
void each_setting(AnyRecipe& recipe, Visit visit) {
  auto& options = recipe.options;
  visit("format", options.format);
  visit("encoding", options.encoding);
  visit("comment", options.comment);
  visit("keys", options.keys);
  visit("key_columns", recipe.key_columns);
  visit("separator", options.separator);
  visit("quotes", options.quotes);
  visit("header", options.header);
  visit("header_row", options.header_row);
  visit("columns", options.columns);
}

}  // namespace

std::string recipe_text(const Recipe& recipe) {
  nlohmann::json json;
  each_setting(recipe, [&](const char* name, const auto& value) {
    if constexpr (requires { value.has_value(); }) {
      if (value) json[name] = *value;
    } else {
      json[name] = value;
    }
  });
  std::string text = json.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
  if (text.size() > kMaxRecipeBytes) {
    fail(Status::bad_input, "the options take over {}; give shorter names to the columns",
         human_bytes(kMaxRecipeBytes));
  }
  return text;
}

Recipe recipe_in(const std::string& text, const std::string& name) try {
  const nlohmann::json json = nlohmann::json::parse(text);
  Recipe recipe;
  each_setting(recipe, [&](const char* key, auto& value) {
    if constexpr (requires { value.has_value(); }) {
      if (json.contains(key)) json.at(key).get_to(value.emplace());
    } else {
      json.at(key).get_to(value);
    }
  });
  recipe.options.format = json.at("format").get<std::string>();
  return recipe;
} catch (const nlohmann::json::exception&) {
  fail(Status::bad_input, "{} is damaged: it does not say how it was packed; make or copy it again",
       name);
}

}  // namespace octopir
