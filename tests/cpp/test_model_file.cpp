#include <cmath>
#include <fstream>
#include <iterator>
#include <random>

#include "check.hpp"
#include "hostile_file.hpp"
#include "problem.hpp"

namespace {

namespace fs = std::filesystem;
using namespace lpdcs;

std::string contents(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

std::vector<double> numbers(const fs::path& path) {
  std::ifstream file(path);
  return {std::istream_iterator<double>(file), {}};
}

std::vector<fs::path> fixtures(const char* folder) {
  std::vector<fs::path> paths;
  for (const fs::directory_entry& entry :
       fs::directory_iterator(fs::path(LPDCS_FIXTURES) / folder)) {
    if (entry.path().extension() == ".lpdcs") paths.push_back(entry.path());
  }
  REQUIRE(!paths.empty());
  std::sort(paths.begin(), paths.end());
  return paths;
}

}  // namespace

TEST_CASE("version 1 files still open") {
  const std::vector<double> queries = numbers(LPDCS_FIXTURES "/version-1/queries.txt");
  for (fs::path path : fixtures("version-1")) {
    const Model model = Model::load(path);
    if (path.stem() == "integer-labels") {
      CHECK(model.classes()[0].number == -1);
    } else if (path.stem() != "from-cpp") {
      CHECK(model.description().feature_names == std::vector<std::string>{"a", "b", "c"});
      CHECK(model.classes()[2].name == "cow");
    }
    const std::vector<double> shares = model.predict_proba({queries.data(), queries.size() / 3, 3});
    const std::vector<double> expected = numbers(path.replace_extension(".txt"));
    CHECK(std::equal(shares.begin(), shares.end(), expected.begin(), expected.end(),
                     [](double a, double b) { return std::abs(a - b) < 1e-12; }));
  }
}

TEST_CASE("saving replaces the file") {
  const fs::path path =
      fs::temp_directory_path() / ("lpdcs-test-" + std::to_string(std::random_device()()));
  const Problem data(50, 2, 2);
  const Model model = fit_fire_des(data.rows(), data.labels);
  fit_local_pool(data.rows(), data.labels).save(path);
  model.save(path);
  CHECK(Model::load(path).to_bytes() == model.to_bytes());
  fs::remove(path);
  CHECK_THROWS_WITH_AS(Model::load(path), doctest::Contains(path.string().c_str()),
                       fs::filesystem_error);
}

TEST_CASE("any cut or flipped bit is refused") {
  const std::string good = contents(LPDCS_FIXTURES "/version-1/local-pool.lpdcs");
  CHECK(resealed(good) == good);
  for (std::size_t at = 0; at < good.size(); at += 1 + (at / 64)) {
    std::string flipped = good;
    flipped[at] ^= 4;
    CHECK_REFUSES("model file", Model::from_bytes(flipped));
    CHECK_REFUSES("model file", Model::from_bytes(good.substr(0, at)));
  }
}

TEST_CASE("damage past the checksum is harmless") {
  std::mt19937 random(0);
  std::vector<std::string> files;
  for (const fs::path& path : fixtures("version-1")) {
    files.push_back(contents(path));
    files.push_back(Model::load(path).to_bytes());
  }
  for (const fs::path& path : fixtures("forms")) files.push_back(contents(path));
  const RawTable table(60);
  files.push_back(fit_adaptive(table.rows(), table.labels).to_bytes());
  files.push_back(fit_fire_des(table.rows(), table.labels).to_bytes());
  for (const std::string& good : files) {
    int accepted = 0;
    constexpr int kTrials = 100;
    for (int trial = 0; trial < kTrials; ++trial) {
      std::string bytes = good;
      for (int hit = 0; hit < 1 + (trial % 3); ++hit) {
        bytes[random() % bytes.size()] = static_cast<char>(random());
      }
      accepted += load_and_use(resealed(bytes)) ? 1 : 0;
    }
    CHECK(accepted > 0);
    CHECK(accepted < kTrials);
  }
}
