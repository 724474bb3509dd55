// Latency of one query from C++, beside nanoflann's bare search. Takes a CSV file whose last column
// is an integer label, trains on three rows of every four, and asks about the fourth.
#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cstdio>
#include <fstream>
#include <iterator>
#include <lpdcs/lpdcs.hpp>
#include <nanoflann.hpp>
#include <sstream>

#include "timing.hpp"

namespace {

using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

struct Data {
  Matrix train;
  Matrix queries;
  std::vector<int> labels;
};

Data read(const char* path) {
  std::ifstream file(path);
  std::string line;
  if (!std::getline(file, line)) throw std::runtime_error("cannot read the file");
  const Eigen::Index width = std::count(line.begin(), line.end(), ',');
  std::vector<double> values;
  while (std::getline(file, line)) {
    std::replace(line.begin(), line.end(), ',', ' ');
    std::istringstream words(line);
    values.insert(values.end(), std::istream_iterator<double>(words), {});
  }
  const Eigen::Map<Matrix> table(values.data(),
                                 static_cast<Eigen::Index>(values.size()) / (width + 1), width + 1);
  Matrix rows = table.leftCols(width).rowwise() - table.leftCols(width).colwise().mean();
  rows.colwise().normalize();

  Data data;
  std::array<std::vector<Eigen::Index>, 2> parts;
  for (Eigen::Index row = 0; row < rows.rows(); ++row) {
    parts.at(row % 4 == 3 ? 1 : 0).push_back(row);
  }
  for (const Eigen::Index row : parts[0]) {
    data.labels.push_back(static_cast<int>(table(row, width)));
  }
  data.train = rows(parts[0], Eigen::indexing::all);
  data.queries = rows(parts[1], Eigen::indexing::all);
  return data;
}

template <class Action>
double fastest(const Action& action) {
  double best = microseconds(action);
  for (int again = 0; again < 9; ++again) best = std::min(best, microseconds(action));
  return best;
}

// Prints the start of a table row and returns the mean.
template <class Ask>
double report(const char* name, const Matrix& queries, const Ask& ask) {
  const Latencies took(queries.rows(), [&](std::size_t row) {
    ask(queries.row(static_cast<Eigen::Index>(row)).data());
  });
  std::printf("| %s | %.2f | %.2f | %.2f | %.2f |", name, took.mean(), took.at(500), took.at(990),
              took.at(999));
  return took.mean();
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 2) throw std::runtime_error("usage: latency DATA.csv [KERNEL]");
  if (argc > 2) lpdcs::use_kernel(argv[2]);
  const Data data = read(argv[1]);
  const auto width = static_cast<std::size_t>(data.train.cols());
  std::printf("Kernel: %s. Times in µs.\n\n", lpdcs::active_kernel().c_str());
  std::puts("| Query | Mean | p50 | p99 | p99.9 | Mean / nanoflann's | Fit | Load |");
  std::puts("| --- | --- | --- | --- | --- | --- | --- | --- |");

  using Peer = nanoflann::KDTreeEigenMatrixAdaptor<Matrix>;
  const Peer peer(static_cast<int>(width), std::cref(data.train));
  std::array<Eigen::Index, 7> rows{};
  std::array<double, 7> distances{};
  const double baseline = report("nanoflann, 7 neighbors", data.queries, [&](const double* query) {
    peer.query(query, rows.size(), rows.data(), distances.data());
  });
  std::puts(" 1.00 | | |");

  const std::filesystem::path path = std::filesystem::temp_directory_path() / "latency.lpdcs";
  const auto race = [&](const char* name, const auto& fit) {
    const lpdcs::Model model = fit();
    const double mean =
        report(name, data.queries, [&](const double* query) { model.predict_one({query, width}); });
    model.save(path);
    std::printf(" %.2f | %.0f | %.0f |\n", mean / baseline, fastest(fit),
                fastest([&] { lpdcs::Model::load(path); }));
  };
  race("Local pool", [&] { return lpdcs::fit_local_pool(data.train, data.labels); });
  race("FIRE-DES++", [&] { return lpdcs::fit_fire_des(data.train, data.labels); });
  race("Adaptive, no trees", [&] { return lpdcs::fit_adaptive(data.train, data.labels); });
  std::filesystem::remove(path);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
