// Reads raw rows from standard input and prints one answer per line. Cells are separated by tabs,
// and an empty one is a gap. In a line with no tab, spaces separate them.
#include <iomanip>
#include <iostream>
#include <limits>
#include <lpdcs/lpdcs.hpp>

namespace {

// The model reads text as a number or a date where its column held those.
std::vector<lpdcs::Cell> cells_of(std::string_view line, std::size_t columns) {
  if (!line.empty() && line.back() == '\r') line.remove_suffix(1);
  if (columns == 1 && line.empty()) return {lpdcs::Cell()};
  const bool has_tabs = line.find('\t') != std::string_view::npos || columns == 1;
  std::vector<lpdcs::Cell> row;
  for (std::size_t start = 0, end = 0; end < line.size(); start = end + 1) {
    end = std::min(line.find(has_tabs ? '\t' : ' ', start), line.size());
    if (has_tabs || end > start) row.emplace_back(line.substr(start, end - start));
  }
  return row;
}

void print_columns(const lpdcs::Model& model) {
  for (const lpdcs::Column& column : model.columns()) {
    std::cout << column.name << '\t' << lpdcs::name_of(column.kind) << '\n';
  }
}

void print_probabilities(const lpdcs::Model& model, const lpdcs::Row& row) {
  std::vector<double> probabilities(model.class_count());
  model.predict_proba_one(row, probabilities.data());
  for (const double probability : probabilities) std::cout << '\t' << probability;
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view option = argc == 3 ? argv[2] : "";
  if (argc != 2 && option != "--probabilities" && option != "--columns") {
    std::cerr << "usage: predict MODEL [--probabilities] < ROWS, or predict MODEL --columns\n";
    return 2;
  }
  std::cout << std::setprecision(std::numeric_limits<double>::max_digits10);
  long number = 0;
  try {
    const lpdcs::Model model = lpdcs::Model::load(argv[1]);
    if (option == "--columns") {
      print_columns(model);
      return 0;
    }
    for (std::string line; std::getline(std::cin, line);) {
      ++number;
      const std::vector<lpdcs::Cell> row = cells_of(line, model.feature_count());
      if (row.empty()) continue;
      if (model.kind() == lpdcs::ModelKind::regression) {
        std::cout << model.predict_value(row);
      } else {
        std::cout << model.predict_one(row).name;
      }
      if (option == "--probabilities") print_probabilities(model, row);
      std::cout << '\n';
    }
  } catch (const std::exception& error) {
    if (number != 0) std::cerr << "line " << number << ": ";
    std::cerr << error.what() << '\n';
    return 1;
  }
}
