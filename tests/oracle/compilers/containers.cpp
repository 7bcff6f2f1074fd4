// Correct C++ that reuses storage, and runs the library's algorithms on small arrays.
#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

using Cell = std::variant<int, float, double *, std::string>;
void observe(const void *);

void reassign(Cell &cell, bool is_float) {
  cell = 1;
  if (is_float) cell = 2.0f;
}

float convert(std::variant<int, float> &cell) {
  if (auto *integer = std::get_if<int>(&cell)) cell = float(*integer);
  return std::get<float>(cell);
}

void exchange(Cell &left, Cell &right) {
  left = 3;
  std::swap(left, right);
}

int select_median(const int *input, int count) {
  std::array<int, 5> values{};
  std::copy_n(input, count, values.begin());
  std::sort(values.begin(), values.begin() + count);
  return values[count / 2];
}

struct Shape {
  explicit Shape(std::string name) : name(std::move(name)) {}
  virtual ~Shape() = default;
  virtual int count_corners() const { return 0; }
  std::string name;
};

std::optional<std::string> find_name(const std::vector<std::shared_ptr<Shape>> &shapes, int corners) {
  std::map<int, std::string> names;
  std::function<int(const Shape &)> get_key = [&](const Shape &shape) { return shape.count_corners(); };
  for (const auto &shape : shapes) names[get_key(*shape)] = shape->name + std::to_string(corners);
  try {
    return names.at(corners);
  } catch (const std::out_of_range &) {
    return std::nullopt;
  }
}

std::string append_suffix(const char *suffix) {
  std::string text = "id";
  observe(&text);
  text += suffix;
  text.insert(0, "a prefix that needs the heap");
  return text;
}

int read_if_set(const int *value, bool is_set) { return is_set ? *value : 0; }
