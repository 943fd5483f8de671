#include <errno.h>
#include <pthread.h>
#include <stdint.h>

typedef struct {
  int32_t whole;
  double real;
} Mixed;
typedef struct {
  int64_t parts[4];
} Large;

double many(int8_t a, int16_t b, int32_t c, int64_t d, float e, double f, int64_t g, int64_t h, int64_t i, double j,
            double k, double l, double m, double n, double o, float p, int32_t q) {
  return a + 2.0 * b + 3.0 * c + 5.0 * d + 7 * e + 11 * f + 13.0 * g + 17.0 * h + 19.0 * i + 23 * j + 29 * k + 31 * l +
         37 * m + 41 * n + 43 * o + 47 * p + 53.0 * q;
}

double call_many(__typeof__(many)* function) {
  return function(-1, -2, -3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, -17);
}

Mixed swap(Mixed given) { return (Mixed){(int32_t)given.real, given.whole}; }

Large reverse(Large given) { return (Large){{given.parts[3], given.parts[2], given.parts[1], given.parts[0]}}; }

double call_swap(Mixed (*function)(Mixed)) {
  Mixed result = function((Mixed){-3, 40.5});
  return result.whole * 100 + result.real;
}

int fail_with(int number) {
  errno = number;
  return -1;
}

void* on_new_thread(void* (*function)(void*), void* argument) {
  pthread_t thread;
  void* result = 0;
  if (pthread_create(&thread, 0, function, argument) == 0) pthread_join(thread, &result);
  return result;
}
