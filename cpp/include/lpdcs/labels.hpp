#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace lpdcs {

/// A class's position in the sorted list of classes.
using ClassIndex = std::int16_t;

/// The classes of a problem, in the order of the probability columns.
struct Classes {
  std::vector<std::string> names;
  bool are_integers = false;  ///< Whether the names spell the integers that were given as labels.
};

/// The label of every training row.
class Labels {
 public:
  /// `count` integers or strings.
  template <class Value>
  Labels(const Value* values, std::size_t count) {
    encode(std::vector<Value>(values, values + count));
  }

  /// A container or an Eigen vector of integers or strings.
  template <class Sequence, class = decltype(std::begin(std::declval<const Sequence&>()))>
  Labels(const Sequence& values) {
    using Value = std::decay_t<decltype(*std::begin(values))>;
    encode(std::vector<Value>(std::begin(values), std::end(values)));
  }

  /// Labels that are already positions in `classes`. A class may have no rows.
  Labels(std::vector<ClassIndex> indices, Classes classes);

  const std::vector<ClassIndex>& indices() const { return indices_; }
  const Classes& classes() const { return classes_; }

 private:
  template <class Value>
  void encode(const std::vector<Value>& values) {
    static_assert(std::is_integral_v<Value> || std::is_same_v<Value, std::string>,
                  "labels are integers or std::string");
    std::vector<Value> distinct = values;
    std::sort(distinct.begin(), distinct.end());
    distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
    for (const Value& value : values) {
      const auto place = std::lower_bound(distinct.begin(), distinct.end(), value);
      indices_.push_back(static_cast<ClassIndex>(place - distinct.begin()));
    }
    classes_.are_integers = std::is_integral_v<Value>;
    for (const Value& value : distinct) {
      if constexpr (std::is_integral_v<Value>) {
        classes_.names.push_back(std::to_string(value));
      } else {
        classes_.names.push_back(value);
      }
    }
    check();
  }

  void check() const;

  std::vector<ClassIndex> indices_;
  Classes classes_;
};

}  // namespace lpdcs
