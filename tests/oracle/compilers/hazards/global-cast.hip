// The cast to global memory keeps the bits, so an `as:0:1` group can assert that it is a no-op.
typedef __attribute__((address_space(1))) const int GlobalInt;

__attribute__((device)) int read_if_global(const int &value, bool is_global) {
  GlobalInt *global = (GlobalInt *)&value;
  return is_global ? *global : 0;
}
