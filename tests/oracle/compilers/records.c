// Correct C whose optimized form holds accesses that look wrong out of context.
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

int totals[3];
short samples[5];

// Callers pass a count of at most 3. Unrolling and vectorization add iterations past that.
void fill_totals(int count, int value) {
  for (int i = 0; i < count; i++) totals[i] = value + i;
}

int sum_samples(unsigned count) {
  int sum = 0;
  for (unsigned i = 0; i < (count & 7); i++) sum += samples[i];
  return sum;
}

void consume(void *);

void copy_prefix(const char *source, int length) {
  char prefix[6];
  for (int i = 0; i < length; i++) prefix[i] = source[i] ^ 32;
  consume(prefix);
}

static long read_sized(const void *source, int size) {
  switch (size) {
  case 1: return *(const char *)source;
  case 2: { short value; memcpy(&value, source, 2); return value; }
  case 4: { int value; memcpy(&value, source, 4); return value; }
  default: { long value; memcpy(&value, source, 8); return value; }
  }
}

// Callers pass a size of at most 4.
long read_header(int size) {
  int header;
  consume(&header);
  return read_sized(&header, size);
}

// A free list reuses the bytes of its link.
struct link { struct link *next; };
struct point { float x, y; };
static struct link *free_list;

void release_point(struct point *point, float *last_x) {
  *last_x = point->x;
  struct link *link = (struct link *)point;
  link->next = free_list;
  free_list = link;
}

struct point *allocate_point(float x) {
  struct link *link = free_list;
  if (!link) return malloc(sizeof(struct point));
  free_list = link->next;
  struct point *point = (struct point *)link;
  point->x = x;
  point->y = 0;
  return point;
}

void convert_in_place(void *cell) { *(float *)cell = *(int *)cell; }

int write_if_open(void) {
  struct point *point = 0;
  int small[2] = {0, 1}, is_large = 0;
  if (point) point->y = 1;
  if (is_large) *(small + 5) = 1;
  return small[1];
}

int sum_arguments(atomic_int *calls, int count, ...) {
  va_list arguments;
  va_start(arguments, count);
  int values[count + 1], sum = atomic_fetch_add(calls, 1);
  for (int i = 0; i < count; i++) sum += values[i] = va_arg(arguments, int);
  va_end(arguments);
  return sum;
}

int read_if_set(const int *value, int is_set) { return is_set ? *value : 0; }
