// doctest, and what these tests add to it.
#pragma once

#include <doctest.h>

#include <algorithm>
#include <ostream>
#include <stdexcept>
#include <string>
#include <vector>

#define CHECK_REFUSES(cause, ...) \
  CHECK_THROWS_WITH_AS((__VA_ARGS__), doctest::Contains(cause), std::invalid_argument)

template <class Item>
struct doctest::StringMaker<std::vector<Item>> {
  static String convert(const std::vector<Item>& items) {
    const std::size_t shown = std::min<std::size_t>(items.size(), 12);
    String text = "{";
    for (std::size_t i = 0; i < shown; ++i) text += String(i == 0 ? "" : ", ") + toString(items[i]);
    return text + (shown < items.size() ? ", ...}" : "}");
  }
};
