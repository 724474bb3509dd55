#include "hostile_file.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  load_and_use(resealed(std::string(data, size)));
  return 0;
}
