#pragma once

#include <optional>

#include "lpdcs/options.hpp"
#include "neighbors/class_index.hpp"

namespace lpdcs {

// Finds regions of competence of one kind and size.
class Regions {
 public:
  Regions(const Matrix& points, const Targets& targets, Region kind, std::size_t k, const Run& run)
      : k_(k) {
    if (kind == Region::knne) {
      by_class_.emplace(points, targets, run);
    } else {
      whole_.emplace(points, run);
    }
  }

  void search(Queries queries, Table<Neighbor>& out) const {
    if (by_class_) by_class_->search_equally(queries, k_, out);
    if (whole_) whole_->search(queries, k_, out);
  }

 private:
  std::size_t k_;
  std::optional<Index> whole_;
  std::optional<ClassIndexes> by_class_;
};

// An output profile is all members' probabilities side by side. With two classes, the first
// class's say it all.
inline std::size_t profile_width(std::size_t members, std::size_t classes) {
  return classes == 2 ? members : members * classes;
}

inline void write_profile(const double* probabilities, std::size_t members, std::size_t classes,
                          double* profile) {
  const std::size_t stride = classes == 2 ? 2 : 1;
  for (std::size_t i = 0; i < profile_width(members, classes); ++i) {
    profile[i] = probabilities[i * stride];
  }
}

inline Matrix output_profiles(const Matrix& probabilities, std::size_t members,
                              std::size_t classes) {
  Matrix profiles(probabilities.count, profile_width(members, classes));
  for (std::size_t row = 0; row < profiles.count; ++row) {
    write_profile(probabilities[row], members, classes, profiles[row]);
  }
  return profiles;
}

}  // namespace lpdcs
