// Every scheme. A program that links this object takes no list from liboctopir_client.
#include "schemes/aguilar_gaborit/aguilar_gaborit.hpp"
#include "schemes/bgn/bgn.hpp"
#include "schemes/chor/chor.hpp"
#include "schemes/dj/dj.hpp"
#include "schemes/dpf/dpf.hpp"
#include "schemes/gentry_ramzan/gentry_ramzan.hpp"
#include "schemes/goldberg/goldberg.hpp"
#include "schemes/inspire/inspire.hpp"
#include "schemes/ko/ko.hpp"
#include "schemes/ntru/ntru.hpp"
#include "schemes/registry.hpp"
#include "schemes/simplepir/simplepir.hpp"
#include "schemes/trivial/trivial.hpp"
#include "schemes/xpir/xpir.hpp"

namespace octopir {

std::span<const SchemeType> scheme_types() {
  // clang-format off
  static const std::vector<SchemeType> all{
      chor_type(),
      goldberg_type(),
      dpf_type(),
      simplepir_type(),
      inspire_type(),
      xpir_type(),
      dj_tree_type(),
      dj_hybrid_type(),
      ko_type(),
      gentry_ramzan_type(),
      bgn_type(),
      aguilar_gaborit_type(),
      ntru_type(),
      trivial_type(),
  };
  // clang-format on
  return all;
}

}  // namespace octopir
