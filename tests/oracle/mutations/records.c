#include <stdarg.h>

struct point { short tag : 3; double x, y; struct point *next; };
typedef float quad __attribute__((vector_size(16)));
static const char *const names[] = {"north", "south", "east"};
_Atomic long visits;
_Thread_local struct point origin = {1, 0.5, 2.25, 0};
int report(const char *format, ...);

double length(const struct point *p) {
    double sum = 0;
    for (; p; p = p->next) sum += p->x * p->x + p->y * p->tag;
    visits++;
    return sum;
}

int classify(int n, struct point by_value) {
    switch (n) {
    case 0: return report("%s", names[by_value.tag & 1]);
    case 3: origin = by_value; break;
    case 9: return length(&origin) > 1.5f;
    default: __asm__ volatile("" : "+r"(n));
    }
    return n / 7;
}

quad blend(quad a, quad b, int count, ...) {
    va_list rest;
    va_start(rest, count);
    while (count--) a = __builtin_shufflevector(a, b, 0, 5, 2, 7) * (float)va_arg(rest, int);
    va_end(rest);
    return a;
}
