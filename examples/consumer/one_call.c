/* Resizes a row from 20 elements to 6 with one call from C. Two outputs lie on exact ties, at 4.5
 * and 14.5, which round up. */
#include <respool/respool.h>
#include <stdio.h>
#include <string.h>

int main(void) {
  const int64_t input_shape[] = {20};
  const int64_t output_shape[] = {6};
  const uint8_t expected[6] = {1, 5, 8, 11, 15, 18};
  uint8_t input[20];
  uint8_t output[6];
  for (uint8_t i = 0; i < 20; ++i) input[i] = i;

  const respool_operator resize = {
      .struct_size = sizeof resize,
      .kind = RESPOOL_RESIZE,
      .sizes = {output_shape, 1},
      .nearest_mode = "round_prefer_ceil",
  };
  const respool_layouts layouts = {
      .input = {.type = RESPOOL_UINT8, .shape = {input_shape, 1}},
      .output = {.type = RESPOOL_UINT8, .shape = {output_shape, 1}},
  };
  const respool_buffers buffers = {.input = input, .output = output};
  respool_error error;
  if (respool_run(&resize, &layouts, &buffers, NULL, &error) != RESPOOL_OK) {
    fprintf(stderr, "%s\n", error.message);
    return 1;
  }

  printf("respool %s picked", respool_version());
  for (int i = 0; i < 6; ++i) printf(" %d", output[i]);
  printf("\n");
  return memcmp(output, expected, sizeof expected) == 0 ? 0 : 1;
}
