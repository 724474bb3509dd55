// Exceptions inside, and status codes outside.
#pragma once

#include <stdexcept>
#include <string>

#include "lpdcs/lpdcs.h"

namespace lpdcs::c_api {

// For a catch block. Keeps the message for lpdcs_last_error().
lpdcs_status status_of_current_exception() noexcept;

template <class Action>
lpdcs_status guarded(const Action& action) noexcept {
  try {
    action();
    return LPDCS_OK;
  } catch (...) {
    return status_of_current_exception();
  }
}

template <class T>
T* not_null(T* pointer, const char* name) {
  if (pointer == nullptr) throw std::invalid_argument(std::string(name) + " is a null pointer");
  return pointer;
}

}  // namespace lpdcs::c_api
