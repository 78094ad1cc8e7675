/* Doubles a ramp of float32 and one of uint8 on AVX2, and sees other calls refused. */
#include <respool/respool.h>
#include <stdio.h>
#include <string.h>

enum { kRows = 8, kColumns = 40, kDoubled = 2 * kColumns, kRise = 4 };

static const int64_t input_shape[] = {1, 1, kRows, kColumns};
static const int64_t output_shape[] = {1, 1, kRows, kDoubled};
static const respool_operator linear = {
    .struct_size = sizeof linear,
    .kind = RESPOOL_RESIZE,
    .sizes = {output_shape, 4},
    .mode = "linear",
};

static respool_layouts layouts_of(respool_type type) {
  return (respool_layouts){.input = {.type = type, .shape = {input_shape, 4}},
                           .output = {.type = type, .shape = {output_shape, 4}}};
}

static int resizes_on_avx2(respool_type type, const void* input, void* output) {
  const respool_layouts layouts = layouts_of(type);
  const respool_buffers buffers = {.input = input, .output = output};
  respool_plan* plan = NULL;
  respool_error error;
  const int ran = respool_plan_create(&linear, &layouts, NULL, &plan, &error) == RESPOOL_OK &&
                  respool_plan_run(plan, &buffers, &error) == RESPOOL_OK;
  puts(ran ? respool_plan_description(plan) : error.message);
  const int on_avx2 =
      ran && strcmp(respool_plan_target(plan), "avx2") == 0 && respool_plan_vectorized(plan);
  respool_plan_destroy(plan);
  return on_avx2;
}

static int is_refused(const respool_operator* op, respool_type type, const char* option) {
  const respool_layouts layouts = layouts_of(type);
  respool_plan* plan = NULL;
  respool_error error = {0};
  const respool_status status = respool_plan_create(op, &layouts, NULL, &plan, &error);
  puts(error.message);
  return status == RESPOOL_UNSUPPORTED && strstr(error.message, option) != NULL;
}

int main(void) {
  float floats[kRows * kColumns], doubled_floats[kRows * kDoubled];
  uint8_t bytes[kRows * kColumns], doubled_bytes[kRows * kDoubled];
  for (int i = 0; i < kRows * kColumns; ++i) floats[i] = bytes[i] = i % kColumns * kRise;
  if (!resizes_on_avx2(RESPOOL_FLOAT32, floats, doubled_floats) ||
      !resizes_on_avx2(RESPOOL_UINT8, bytes, doubled_bytes)) {
    return 1;
  }
  for (int i = 0; i < kRows * kDoubled; ++i) {
    /* Output x lies at x / 2 - 1 / 4 of the input, but not beyond its ends. */
    const int x = i % kDoubled;
    const int expected = (2 * x - 1 + (x == 0) - (x == kDoubled - 1)) * kRise / 4;
    if (doubled_floats[i] == (float)expected && doubled_bytes[i] == expected) continue;
    printf("Output %d is %g and %d, not %d.\n", i, doubled_floats[i], doubled_bytes[i], expected);
    return 1;
  }

  const respool_operator pool = {
      .struct_size = sizeof pool,
      .kind = RESPOOL_ADAPTIVE_MAX_POOL,
      .output_size = {output_shape + 2, 2},
  };
  const int refuses = is_refused(&pool, RESPOOL_FLOAT32, "RESPOOL_OPERATORS") &&
                      is_refused(&linear, RESPOOL_FLOAT16, "RESPOOL_TYPES");
  return refuses ? 0 : 1;
}
