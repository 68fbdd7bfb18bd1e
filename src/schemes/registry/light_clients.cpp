// The schemes of liboctopir_client, whose clients need no library but OpenSSL.
#include "schemes/chor/chor.hpp"
#include "schemes/dpf/dpf.hpp"
#include "schemes/goldberg/goldberg.hpp"
#include "schemes/inspire/inspire.hpp"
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
      trivial_type(),
  };
  // clang-format on
  return all;
}

}  // namespace octopir
