// Correct HIP: each cast leads back to the address space that holds the object.
#define DEVICE __attribute__((device))
#define IN_SPACE(number) __attribute__((address_space(number)))

struct Pair { int first, second; };
DEVICE Pair defaults;

DEVICE int read_if_set(const Pair &pair, bool is_set) { return is_set ? pair.second : 0; }

DEVICE int read_defaults(bool is_set) {
  const Pair *pair = &defaults;
  return is_set ? ((const IN_SPACE(1) Pair *)pair)->second : 0;
}

extern "C" __attribute__((global)) void gather(int *output, const Pair &input, int count) {
  __attribute__((shared)) Pair tile;
  Pair *generic = &tile;
  generic->first = input.first;
  if (count > 1) output[1] = ((IN_SPACE(3) Pair *)generic)->first;
  if (count > 2) output[2] = ((const IN_SPACE(1) Pair *)&input)->second;
  output[0] = read_if_set(input, count) + read_defaults(count > 3);
}
