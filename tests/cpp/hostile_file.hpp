// Shared by the fuzzer and the tests: damage that gets past the checksum.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>
#include <vector>

#include "lpdcs/model.hpp"

// The same bytes with a correct header and checksum. An odd version becomes 1, and an even one 2.
inline std::string resealed(std::string bytes) {
  if (bytes.size() < 24) bytes.resize(24);
  const auto put = [&](std::size_t at, std::uint64_t value, std::size_t size) {
    for (std::size_t i = 0; i < size; ++i) bytes[at + i] = static_cast<char>(value >> (8 * i));
  };
  bytes.replace(0, 8, "\x89LPDCS\r\n");
  put(8, 2 - (bytes[8] & 1), 4);
  put(12, bytes.size() - 24, 8);
  std::uint32_t crc = ~0U;
  for (std::size_t i = 0; i + 4 < bytes.size(); ++i) {
    crc ^= static_cast<std::uint8_t>(bytes[i]);
    for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ ((crc & 1) * 0xedb88320);
  }
  put(bytes.size() - 4, ~crc, 4);
  return bytes;
}

// A file must be refused with std::invalid_argument, or give a model that is safe to use and save.
// Returns whether it was accepted.
inline bool load_and_use(const std::string& bytes) {
  std::optional<lpdcs::Model> model;
  try {
    model = lpdcs::Model::from_bytes(bytes);
    std::vector<double> values(3 * model->feature_count());
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<double>(i % 5) - 2;
    std::vector<lpdcs::Cell> cells(values.begin(), values.end());
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const lpdcs::Column& column = model->columns()[i % model->feature_count()];
      if (column.kind > lpdcs::ColumnKind::text) cells[i] = {};
      if (!column.categories.empty()) cells[i] = column.categories[i % column.categories.size()];
    }
    const lpdcs::Rows rows(cells.data(), 3, model->feature_count());
    const bool has_classes = model->kind() != lpdcs::ModelKind::regression;
    if (has_classes) model->predict(rows);
    if (!has_classes) model->predict_interval(rows);
    model->feature_importances();
    model->explain(rows);
    model->hardness();
    model->feature_weights();
    try {
      model->predict_one(std::vector<lpdcs::Cell>(model->feature_count()));
    } catch (const std::invalid_argument&) {  // Not every member can read gaps.
    }
    try {
      model->contributions(lpdcs::Row(cells.data(), model->feature_count()));
    } catch (const std::invalid_argument&) {  // Not every file has typical rows.
    }
  } catch (const std::invalid_argument&) {
    return false;
  }
  if (lpdcs::Model::from_bytes(model->to_bytes()).class_count() != model->class_count()) {
    std::abort();
  }
  return true;
}
