// Prints p50 and p99 of one raw row from C++, and those of LightGBM's fastest call for one row of
// ready numbers. real_tables.py writes its files.
#include <dlfcn.h>

#include <cstdio>
#include <deque>
#include <fstream>
#include <iterator>
#include <lpdcs/lpdcs.hpp>
#include <sstream>

#include "timing.hpp"

namespace {

std::vector<lpdcs::Cell> read_cells(const char* path, const lpdcs::Model& model,
                                    std::deque<std::string>& texts) {
  std::vector<lpdcs::Cell> cells;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    std::istringstream words(line);
    for (const lpdcs::Column& column : model.columns()) {
      std::string& text = texts.emplace_back();
      std::getline(words, text, '\t');
      const bool is_number = column.kind == lpdcs::ColumnKind::number && !text.empty();
      cells.push_back(is_number ? lpdcs::Cell(std::stod(text)) : lpdcs::Cell(text));
    }
  }
  return cells;
}

template <class... Arguments>
auto function_of(void* library, const char* name) {
  void* found = library != nullptr ? dlsym(library, name) : nullptr;
  if (found == nullptr) throw std::runtime_error(dlerror());
  return [call = reinterpret_cast<int (*)(Arguments...)>(found), name](Arguments... arguments) {
    if (call(arguments...) != 0) throw std::runtime_error(name);
  };
}

void print(const Latencies& took) { std::printf("%.2f %.2f\n", took.at(500), took.at(990)); }

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 6) throw std::runtime_error("usage: serving MODEL CELLS BOOSTER CODES LIGHTGBM");
  const lpdcs::Model model = lpdcs::Model::load(argv[1]);
  std::deque<std::string> texts;
  const std::vector<lpdcs::Cell> cells = read_cells(argv[2], model, texts);
  const std::size_t width = model.feature_count();
  std::vector<double> shares(model.class_count());
  print({cells.size() / width, [&](std::size_t row) {
           model.predict_proba_one({&cells[row * width], width}, shares.data());
         }});

  std::vector<double> codes(cells.size());
  std::ifstream(argv[4], std::ios::binary)
      .read(reinterpret_cast<char*>(codes.data()), codes.size() * sizeof(double));
  void* library = dlopen(argv[5], RTLD_NOW);
  void* booster = nullptr;
  void* prepared = nullptr;
  int rounds = 0;
  constexpr int kFloat64 = 1;
  function_of<const char*, int*, void**>(library, "LGBM_BoosterCreateFromModelfile")(
      argv[3], &rounds, &booster);
  function_of<void*, int, int, int, int, std::int32_t, const char*, void**>(
      library, "LGBM_BoosterPredictForMatSingleRowFastInit")(booster, 0, 0, rounds, kFloat64,
                                                             static_cast<std::int32_t>(width),
                                                             "num_threads=1", &prepared);
  const auto predict = function_of<void*, const void*, std::int64_t*, double*>(
      library, "LGBM_BoosterPredictForMatSingleRowFast");
  std::int64_t written = 0;
  print({cells.size() / width, [&](std::size_t row) {
           predict(prepared, &codes[row * width], &written, shares.data());
         }});
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
