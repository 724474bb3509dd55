// Learns from raw cells: text, numbers and gaps.
#include <iostream>
#include <lpdcs/lpdcs.hpp>

int main() try {
  std::vector<lpdcs::Cell> cells;
  std::vector<std::string> labels;
  for (int age = 20; age < 80; ++age) {
    for (const std::string_view plan : {"basic", "pro"}) {
      cells.insert(cells.end(), {plan, age % 7 == 0 ? lpdcs::Cell() : age});
      labels.emplace_back(plan == "basic" && age < 45 ? "leaves" : "stays");
    }
  }

  const std::vector<lpdcs::Column> columns{{"plan", lpdcs::ColumnKind::text}, {"age"}};
  const lpdcs::Rows rows(cells.data(), labels.size(), columns.size());
  const lpdcs::Model model = lpdcs::fit_adaptive(rows.with_columns(columns), labels);
  std::cout << model.predict_one({"basic", 30}).name << ' ' << model.predict_one({"pro", {}}).name
            << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
