// Loops whose loads can leave them, and loops whose loads cannot, for many different reasons.
struct vector { float *data; int length; int capacity; };
struct matrix { int rows, columns; double cells[16][16]; };
struct node { struct node *next; int key; };
int limit, table[64], histogram[256];
const int primes[4] = {2, 3, 5, 7};
volatile int ready;
void log_value(int);
int hash(int) __attribute__((const));
int peek(const int *) __attribute__((pure));

void scale(float *out, const float *factor, int n) { for (int i = 0; i < n; i++) out[i] *= *factor; }
void scale_restrict(float *restrict out, const float *restrict factor, int n) { for (int i = 0; i < n; i++) out[i] *= *factor; }
void scale_by_int(float *out, const int *factor, int n) { for (int i = 0; i < n; i++) out[i] *= *factor; }
void clear(struct vector *v) { for (int i = 0; i < v->length; i++) v->data[i] = 0; }
void clear_bytes(char *bytes, struct vector *v) { for (int i = 0; i < v->length; i++) bytes[i] = 0; }
void grow(struct vector *v, struct vector *w) { do v->length += w->capacity; while (v->length < 100); }
void fill(void) { for (int i = 0; i < limit; i++) table[i] = limit; }
void fill_through(int *out) { for (int i = 0; i < limit; i++) out[i] = primes[limit & 3]; }
void report(int n) { for (int i = 0; i < n; i++) log_value(limit + primes[n & 3]); }
int hashes(int n) { int sum = 0; for (int i = 0; i < n; i++) sum += hash(i) + limit + peek(table); return sum; }
int guarded(const int *p, const char *flags, int n) { int sum = 0; for (int i = 0; i < n; i++) if (flags[i]) sum += *p; return sum; }
int guarded_global(const char *flags, int n) { int sum = 0; for (int i = 0; i < n; i++) if (flags[i]) sum += table[3] + table[n & 63]; return sum; }
int guarded_array(const int p[static 4], const char *flags) { int sum = 0; for (int i = 0; i < 9; i++) if (flags[i]) sum += p[2]; return sum; }
int wait(void) { while (!ready) {} return limit; }
int find(struct node *list, const int *key) { for (; list; list = list->next) if (list->key == *key) return 1; return 0; }
void count(const unsigned char *text, const long *n) { for (long i = 0; i < *n; i++) histogram[text[i]]++; }
void spread(int *a, unsigned n) { for (unsigned long i = 0; i < n; i++) a[2 * i + 1] = a[0]; }
void copy_first(int *a, int *end) { for (int *p = a + 1; p != end; p++) *p = *a; }
int local(int n) { int scratch[8] = {1, 2, 3}; for (int i = 0; i < n; i++) log_value(scratch[n & 7]); return scratch[1]; }
int escaped(int n, void (*use)(int *)) { int seen = 0, sum = 0; use(&seen); for (int i = 0; i < n; i++) { log_value(i); sum += seen; } return sum; }
void multiply(struct matrix *restrict c, const struct matrix *a, const struct matrix *b) {
  for (int i = 0; i < a->rows; i++)
    for (int j = 0; j < b->columns; j++)
      for (int k = 0; k < a->columns; k++) c->cells[i][j] += a->cells[i][k] * b->cells[k][j];
}
void rows(float **m, const float *weights, int n) { for (int i = 0; i < 8; i++) { for (int j = 0; j < n; j++) m[i][j] = weights[i]; table[i] = *(int *)m; } }
void atomics(int *flag, const long *step, long *out) { do *out += *step + limit; while (!__atomic_load_n(flag, __ATOMIC_ACQUIRE)); }
