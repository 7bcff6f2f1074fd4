// Correct OpenCL that passes private, local and global memory through generic pointers.
static int read_generic(const int *value, int is_set) { return is_set ? *value : 0; }

static int read_private(const int *value, int is_set) {
  return is_set ? *(const __private int *)value : 0;
}

__constant int weights[3] = {1, 2, 1};

__kernel void blend(__global int *output, __global const int *input, int count) {
  __local int tile[16];
  int window[3] = {0, 0, 0};
  for (int i = 0; i < count; i++) window[i] = input[i] * weights[i];
  tile[count] = read_private(&window[1], count > 1);
  const int *shared = tile;
  if (count) output[1] = *(const __local int *)shared;
  output[0] = read_generic(tile, count) + read_generic(input, count > 2) + window[count & 1];
}
