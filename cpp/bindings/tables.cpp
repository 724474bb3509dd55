#include "tables.hpp"

#include "arrow.hpp"
#include "objects.hpp"

namespace lpdcs::python {
namespace {

// Raw cells, filled in column by column. It keeps alive the text that they borrow.
class Cells {
 public:
  // NumPy asks for huge pages, without which touching fresh memory costs more than filling it.
  Cells(std::size_t count, std::size_t width)
      : count_(count),
        width_(width),
        memory_(py::module_::import("numpy").attr("zeros")(
            py::make_tuple(width, count, sizeof(Cell) / 8))),
        cells_(static_cast<Cell*>(memory_.mutable_data()), count * width) {}

  std::size_t count() const { return count_; }
  std::size_t width() const { return width_; }
  Rows rows() const { return {cells_.data(), count_, width_, 1, std::ptrdiff_t(count_)}; }

  // `values` is float64, int64, times, or objects that nothing else will change.
  void put(std::size_t place, const py::array& values, bool has_zone) {
    const std::span<Cell> cells = column(place);
    if (values.ndim() != 1 || values.size() != std::ssize(cells)) {
      throw std::invalid_argument("a column of X has the wrong shape");
    }
    const char kind = values.dtype().kind();
    if (kind == 'f') {
      std::copy_n(Array<double>(values).data(), count_, cells.begin());
    } else if (kind == 'i') {
      std::copy_n(Array<std::int64_t>(values).data(), count_, cells.begin());
    } else if (kind == 'O') {
      const auto objects = values.unchecked<PyObject*, 1>();
      sources_.push_back(values);
      for (py::ssize_t row = 0; row < objects.size(); ++row) {
        cells[row] = reader_.read(objects(row));
      }
    } else {
      ObjectReader::read_ticks(values, has_zone, cells);
    }
  }

  bool put_arrow_text(std::size_t place, const py::capsule& stream) {
    return chunks_.emplace_back(read_arrow_text(stream, column(place))) != nullptr;
  }

  void clear(std::size_t place, const Array<bool>& is_gap) {
    const std::span<Cell> cells = column(place);
    for (py::ssize_t row = 0; row < std::min(is_gap.size(), std::ssize(cells)); ++row) {
      if (is_gap.data()[row]) cells[row] = Cell();
    }
  }

  Array<double> quantities() const {
    Array<double> numbers(std::array{count_, width_});
    for (std::size_t at = 0; at < cells_.size(); ++at) {
      const Cell::Type type = cells_[at].type();
      const bool is_quantity = type != Cell::Type::gap && type != Cell::Type::text;
      *numbers.mutable_data(at % count_, at / count_) = is_quantity ? cells_[at].number() : NAN;
    }
    return numbers;
  }

  static std::unique_ptr<Cells> take(py::handle self, const Array<std::size_t>& rows) {
    auto& all = self.cast<Cells&>();
    auto some = std::make_unique<Cells>(rows.size(), all.width_);
    some->sources_.push_back(py::reinterpret_borrow<py::object>(self));
    for (std::size_t place = 0; place < all.width_; ++place) {
      for (std::size_t i = 0; i < some->count_; ++i) {
        if (rows.data()[i] >= all.count_) throw py::index_error();
        some->column(place)[i] = all.column(place)[rows.data()[i]];
      }
    }
    return some;
  }

 private:
  std::span<Cell> column(std::size_t place) {
    if (place >= width_) throw py::index_error();
    return cells_.subspan(place * count_, count_);
  }

  std::size_t count_;
  std::size_t width_;
  py::array memory_;  // Zeros are gaps.
  std::span<Cell> cells_;
  ObjectReader reader_;
  std::vector<py::object> sources_;
  std::vector<std::shared_ptr<void>> chunks_;
};

Array<double> read_numbers(py::handle table) {
  const NamedRows named(table);
  const Rows rows = named.rows();
  Array<double> numbers(std::array{rows.count(), rows.width()});
  rows.read(0, rows.count(), numbers.mutable_data(), true);
  return numbers;
}

}  // namespace

Rows to_rows(py::handle values) {
  if (const std::optional<Rows> rows = view(values, 2)) return *rows;
  if (py::isinstance<Cells>(values)) return values.cast<const Cells&>().rows();
  throw std::invalid_argument("X must be an aligned 2-D array of float64 or float32");
}

NamedRows::NamedRows(py::handle table)
    : rows_(to_rows(table.attr("values"))), columns_(rows_.width()) {
  const py::object names = table.attr("names");
  for (std::size_t place = 0; place < columns_.size() && !names.is_none(); ++place) {
    columns_[place].name = from_text(py::str(names[py::int_(place)]));
  }
  const py::set categorical(table.attr("categorical"));
  for (std::size_t place = 0; place < columns_.size(); ++place) {
    columns_[place].kind = kind_of(rows(), place, categorical.contains(py::int_(place)));
  }
}

void bind_tables(py::module_& module) {
  py::class_<Cells>(module, "Cells")
      .def(py::init<std::size_t, std::size_t>())
      .def_property_readonly(
          "shape", [](const Cells& cells) { return std::pair(cells.count(), cells.width()); })
      .def("put", &Cells::put)
      .def("put_arrow_text", &Cells::put_arrow_text)
      .def("quantities", &Cells::quantities)
      .def("clear", &Cells::clear)
      .def("__getitem__", &Cells::take);
  module.def("simplify_objects_with", ObjectReader::prepare);
  module.def("read_numbers", read_numbers);
  module.def("kinds_of", [](py::handle table) {
    const NamedRows named(table);
    py::list kinds;
    for (const Column& column : named.columns()) kinds.append(name_of(column.kind));
    return kinds;
  });
}

}  // namespace lpdcs::python
