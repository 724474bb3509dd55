// Just enough of a test runner to need no dependency, also when cross-compiling.
#pragma once

#include <stdexcept>
#include <string>

namespace check {

bool add_test(const char* name, void (*body)()) noexcept;

[[noreturn]] void fail(const char* file, int line, const std::string& what);

template <class Error = std::invalid_argument, class Action>
std::string error_of(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "nothing was thrown";
}

}  // namespace check

#define TEST(name)                                                  \
  static void name();                                               \
  static const bool name##_is_added = check::add_test(#name, name); \
  static void name()

#define CHECK(...) ((__VA_ARGS__) ? void() : check::fail(__FILE__, __LINE__, #__VA_ARGS__))

#define CHECK_REFUSES(cause, ...)                                     \
  if (const std::string said = check::error_of([&] { __VA_ARGS__; }); \
      said.find(cause) == std::string::npos)                          \
  check::fail(__FILE__, __LINE__, said)
