#pragma once

#include <string_view>

#include "core/checks.hpp"

namespace lpdcs {

// For labels and the names of columns, at fit. A model that was saved with longer ones still opens.
template <class... Whose>
void check_name(std::string_view name, const Whose&... whose) {
  constexpr std::size_t kMaxNameBytes = 10'000;
  require(name.size() <= kMaxNameBytes, whose..., " has ", name.size(), " bytes; the limit is ",
          kMaxNameBytes);
}

}  // namespace lpdcs
