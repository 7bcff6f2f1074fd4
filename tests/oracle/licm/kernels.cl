// Kernels whose loops read global, local, constant, private and generic memory.
#define GROUP 64
typedef struct { float gain, bias; int taps; } settings;

kernel void axpy(global float *y, global const float *x, global const float *a, int n) {
  for (int i = get_global_id(0); i < n; i += GROUP) y[i] += *a * x[i];
}
kernel void axpy_restrict(global float *restrict y, global const float *restrict x, global const float *restrict a, int n) {
  for (int i = get_global_id(0); i < n; i += GROUP) y[i] += *a * x[i];
}
kernel void filter(global float *out, global const float *in, constant settings *s, constant float *taps) {
  size_t at = get_global_id(0);
  for (int i = 0; i < s->taps; i++) out[at] += in[at + i] * taps[i] * s->gain + s->bias;
}
kernel void stage(local float *tile, global const float *in, global const float *gain, int n) {
  for (int i = 0; i < n; i++) tile[i] = in[i] * *gain;
}
kernel void drain(global float *out, local const float *tile, int n) {
  for (int i = 0; i < 16; i++) out[i * n] = tile[0] + tile[i];
}
kernel void reduce(global float *out, global const int *width) {
  local float sums[GROUP];
  size_t me = get_local_id(0);
  for (int step = 1; step < *width; step *= 2) {
    sums[me] += sums[me ^ step] + sums[0];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[me] = sums[me];
}
kernel void masked(global float *restrict out, global const char *mask, global const float *value, int n) {
  local float shared[4];
  shared[n & 3] = 1;
  for (int i = 0; i < n; i++) if (mask[i]) out[i] = *value + shared[2];
}
kernel void window(global float *out, int n) {
  float weights[8];
  for (int i = 0; i < 8; i++) weights[i] = out[i];
  for (int i = 0; i < n; i++) out[i] = weights[n & 7] + sqrt(weights[0]);
}
kernel void product(global float *restrict c, global const float *a, global const float *b, global const int *size) {
  for (int i = 0; i < size[0]; i++)
    for (int j = 0; j < size[1]; j++) {
      float sum = 0;
      for (int k = 0; k < size[2]; k++) sum += a[i * size[2] + k] * b[k * size[1] + j];
      c[i * size[1] + j] = sum;
    }
}
