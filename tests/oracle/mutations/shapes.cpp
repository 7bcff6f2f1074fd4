struct Shape {
    virtual ~Shape() {}
    virtual long area() const = 0;
};

template <typename T> struct Square : Shape {
    T side;
    explicit Square(T side) : side(side) {}
    long area() const override { return side < 0 ? throw side : side * side; }
};

void show(const Shape &shape);

long measure(int side) {
    static Square<char> unit(side);
    try {
        Square<int> square(side);
        show(square);
        return square.area() + unit.area();
    } catch (int negative) {
        return negative;
    }
}
