#include "check.hpp"

#include <cstdio>
#include <utility>
#include <vector>

#include "lpdcs/run.hpp"

namespace check {
namespace {

auto& tests() {
  static std::vector<std::pair<const char*, void (*)()>> all;
  return all;
}

}  // namespace

bool add_test(const char* name, void (*body)()) noexcept {
  tests().emplace_back(name, body);
  return true;
}

void fail(const char* file, int line, const std::string& what) {
  throw std::runtime_error(std::string(file) + ":" + std::to_string(line) + ": " + what);
}

}  // namespace check

int main() {
  std::printf("kernel: %s\n", lpdcs::active_kernel().c_str());
  std::size_t failed = 0;
  for (const auto& [name, body] : check::tests()) {
    try {
      body();
    } catch (const std::exception& error) {
      std::printf("FAILED %s: %s\n", name, error.what());
      ++failed;
    }
  }
  std::printf("%zu passed, %zu failed\n", check::tests().size() - failed, failed);
  return failed == 0 ? 0 : 1;
}
