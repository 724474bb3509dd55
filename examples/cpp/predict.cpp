// Reads rows of space-separated numbers from standard input and prints one label per line.
#include <cstdlib>
#include <iomanip>
#include <iostream>
#include <limits>
#include <lpdcs/lpdcs.hpp>
#include <sstream>

namespace {

std::vector<double> parse(const std::string& line) {
  std::vector<double> row;
  std::istringstream words(line);
  for (std::string word; words >> word;) {
    char* end = nullptr;
    row.push_back(std::strtod(word.c_str(), &end));
    if (*end != '\0') throw std::invalid_argument("'" + word + "' is not a number");
  }
  return row;
}

void print_probabilities(const lpdcs::Model& model, const std::vector<double>& row) {
  std::vector<double> probabilities(model.class_count());
  model.predict_proba_one(row, probabilities.data());
  std::cout << std::setprecision(std::numeric_limits<double>::max_digits10);
  for (const double probability : probabilities) std::cout << '\t' << probability;
}

}  // namespace

int main(int argc, char** argv) {
  const bool with_probabilities = argc == 3 && argv[2] == std::string_view("--probabilities");
  if (argc != 2 && !with_probabilities) {
    std::cerr << "usage: predict MODEL [--probabilities] < ROWS\n";
    return 2;
  }
  long number = 0;
  try {
    const lpdcs::Model model = lpdcs::Model::load(argv[1]);
    for (std::string line; std::getline(std::cin, line);) {
      ++number;
      const std::vector<double> row = parse(line);
      if (row.empty()) continue;
      std::cout << model.predict_one(row).name;
      if (with_probabilities) print_probabilities(model, row);
      std::cout << '\n';
    }
  } catch (const std::exception& error) {
    if (number != 0) std::cerr << "line " << number << ": ";
    std::cerr << error.what() << '\n';
    return 1;
  }
}
