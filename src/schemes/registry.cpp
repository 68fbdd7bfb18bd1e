#include "schemes/registry.hpp"

#include "base/text.hpp"
#include "schemes/choice.hpp"

namespace octopir {

Scheme SchemeType::make(Blocks blocks, const Settings& settings) const {
  Scheme scheme{describe(blocks, settings)};
  scheme.profile.name = name;
  scheme.client = make_client(scheme.profile);
  return scheme;
}

const SchemeType& scheme_type(const Settings& settings) {
  const auto name = settings.text("scheme.name");
  std::vector<std::string> names;
  for (const SchemeType& type : scheme_types()) {
    if (type.name == name) return type;
    names.push_back(type.name);
  }
  if (!name)
    settings.refuse("scheme.name", "scheme.name is missing; choose {}", listed(names, "or"));
  settings.refuse("scheme.name", "unknown scheme '{}'; choose {}", *name, listed(names, "or"));
}

Scheme make_scheme(Blocks blocks, const Settings& settings) {
  if (leaves_choice(settings)) {
    return make_scheme(blocks, automatic_choice(blocks, settings).settings);
  }
  const SchemeType& type = scheme_type(settings);
  const bool allowed = settings.flag("scheme.insecure").value_or(false);
  Scheme scheme = type.make(blocks, settings);
  const std::string& weakness = scheme.profile.security.weakness;
  if (!weakness.empty() && !allowed) {
    settings.refuse("scheme.name",
                    "{} is insecure here: {}; to run it anyway, set scheme.insecure = true",
                    type.name, weakness);
  }
  return scheme;
}

}  // namespace octopir
