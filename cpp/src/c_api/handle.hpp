#pragma once

#include <atomic>

#include "c_api/status.hpp"
#include "lpdcs/model.hpp"

struct lpdcs_model {  // NOLINT(readability-identifier-naming): C knows it by this name.
  lpdcs::Model model;
  std::atomic<std::size_t> references = 1;
};

namespace lpdcs::c_api {

inline const Model& model_of(const lpdcs_model* handle) { return not_null(handle, "model")->model; }

}  // namespace lpdcs::c_api
