// Learns which points lie inside a circle, and saves the model if given a path.
#include <Eigen/Core>
#include <iostream>
#include <lpdcs/lpdcs.hpp>

int main(int argc, char** argv) try {
  const Eigen::MatrixXd points = Eigen::MatrixXd::Random(1000, 2);
  std::vector<std::string> labels;
  for (const auto point : points.rowwise()) {
    labels.emplace_back(point.norm() < 0.7 ? "inside" : "outside");
  }

  const lpdcs::Model model = lpdcs::fit_adaptive(points, labels);
  std::cout << "(0.1, 0.2) is " << model.predict_one(Eigen::Vector2d(0.1, 0.2)).name << '\n';
  if (argc > 1) model.save(argv[1]);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
