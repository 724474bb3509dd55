#include "c_api/status.hpp"

#include <array>
#include <cstdio>
#include <filesystem>
#include <new>

namespace lpdcs::c_api {
namespace {

// Of a fixed size, so that a lack of memory can be reported too.
thread_local std::array<char, 1024> last_error{};

lpdcs_status fail(lpdcs_status status, const char* message) {
  std::snprintf(last_error.data(), last_error.size(), "%s", message);
  return status;
}

}  // namespace

lpdcs_status status_of_current_exception() noexcept {
  try {
    throw;
  } catch (const std::invalid_argument& error) {
    return fail(LPDCS_INVALID_INPUT, error.what());
  } catch (const std::filesystem::filesystem_error& error) {
    return fail(LPDCS_FILE_ERROR, error.what());
  } catch (const std::bad_alloc&) {
    return fail(LPDCS_OUT_OF_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    return fail(LPDCS_SYSTEM_ERROR, error.what());
  } catch (...) {
    return fail(LPDCS_SYSTEM_ERROR, "an unknown error");
  }
}

}  // namespace lpdcs::c_api

const char* lpdcs_last_error() { return lpdcs::c_api::last_error.data(); }
const char* lpdcs_version() { return LPDCS_VERSION; }
