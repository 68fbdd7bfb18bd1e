#include "study/targets.hpp"

#include "base/text.hpp"

namespace octopir {

std::vector<Target> targets_in(const Settings& settings, const Database& database) {
  const auto indices = settings.integers("query.indices");
  const auto keys = settings.texts("query.keys");
  const auto random = settings.integer("query.random", 1, kMaxLookups);
  if ((indices && keys) || (random && (indices || keys))) {
    settings.refuse(random ? "query.random" : "query.keys",
                    "give only one of query.indices, query.keys and query.random");
  }
  const Layout& layout = layout_of(database.shape());
  if (!indices && !keys) {
    return layout.draw(database.shape(), random.value_or(1),
                       [&](u64 number) { return database.block(number); });
  }

  const char* listed_in = keys ? "query.keys" : "query.indices";
  const u64 count = keys ? keys->size() : indices->size();
  if (count == 0 || count > kMaxLookups) {
    settings.refuse(listed_in, "{} must list from 1 to {} entries", listed_in,
                    with_commas(kMaxLookups));
  }
  std::vector<Target> targets;
  for (u64 i = 0; i < count; ++i) {
    const Target target = keys ? Target{.key = (*keys)[i]} : Target{.index = (*indices)[i]};
    if (const auto why = objection_to(target, database.header())) {
      settings.refuse(listed_in, "{}", *why);
    }
    targets.push_back(layout.address_of(database, target).target);
  }
  return targets;
}

}  // namespace octopir
