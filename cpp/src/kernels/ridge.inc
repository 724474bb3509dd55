// The small kernel ridge regression that a local expert solves for each query.

// Each step of one row waits on the last, so this many rows take their steps together.
constexpr std::size_t kRowsTogether = 4;

// Only the upper triangle is read, from the vector that holds the diagonal on.
void decay_triangle(RidgeSystem& system, double rate) {
  const std::size_t size = system.size;
  for (std::size_t column = 0; column <= size; column += kDoubles) {
    const std::size_t rows = lesser(size, column + kDoubles);
    for (std::size_t first = 0; first < rows; first += kRowsTogether) {
      double* cells[kRowsTogether];
      Doubles values[kRowsTogether];
      for (std::size_t i = 0; i < kRowsTogether; ++i) {
        cells[i] = &system.cells[lesser(first + i, rows - 1)][column];
        values[i] = load(cells[i]) * rate;
      }
      decay_together(values);
      for (std::size_t i = 0; i < kRowsTogether; ++i) store(cells[i], values[i]);
    }
  }
}

// Factors the matrix in place as U' D U, and carries the right-hand side along.
void eliminate(RidgeSystem& system, double* inverse_pivots) {
  alignas(64) double factors[kRidgeSize][kRidgeSize];
  const std::size_t width = round_up(system.size + 1, kDoubles);
  for (std::size_t j = 0; j < system.size; ++j) {
    double* const row = system.cells[j].data();
    const std::size_t start = j / kDoubles * kDoubles;
    in_blocks(width - start, [&](auto sums, std::size_t offset) {
      const std::size_t first = start + offset;
      sums.combine(&system.cells[0][first], kRidgeSize, &factors[0][j], j, kRidgeSize);
      for (std::size_t v = 0; v * kDoubles < sums.kWidth; ++v) {
        double* const cells = row + first + (v * kDoubles);
        store(cells, sums.part[v] + load(cells));
      }
    });
    const double inverse = inverse_pivots[j] = 1 / row[j];
    for (std::size_t first = start; first < width; first += kDoubles) {
      store(factors[j] + first, -load(row + first) * inverse);
    }
  }
}

// Solves for the `Rows` unknowns before `end`, given those from there on.
template <std::size_t Rows>
void substitute(const RidgeSystem& system, std::size_t end, const double* inverse_pivots,
                double* solution) {
  const auto* const rows = &system.cells[end - Rows];
  double rests[Rows];
  for (std::size_t j = 0; j < Rows; ++j) rests[j] = rows[j][system.size];
  for (std::size_t i = system.size; i-- > end;) {
    for (std::size_t j = 0; j < Rows; ++j) rests[j] -= rows[j][i] * solution[i];
  }
  for (std::size_t last = Rows; last-- > 0;) {
    const std::size_t i = end - Rows + last;
    const double solved = solution[i] = rests[last] * inverse_pivots[i];
    for (std::size_t j = 0; j < last; ++j) rests[j] -= rows[j][i] * solved;
  }
}

void solve_ridge(RidgeSystem& system, double rate, double* solution) {
  const std::size_t size = system.size;
  decay_triangle(system, rate);
  for (std::size_t j = 0; j < size; ++j) system.cells[j][j] = system.diagonal[j];
  double inverse_pivots[kRidgeSize];
  eliminate(system, inverse_pivots);
  std::size_t end = size;
  for (; end % kRowsTogether != 0; --end) substitute<1>(system, end, inverse_pivots, solution);
  for (; end != 0; end -= kRowsTogether) {
    substitute<kRowsTogether>(system, end, inverse_pivots, solution);
  }
}
