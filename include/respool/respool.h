/* The C99 interface of respool: tensor resize and pooling. docs/c-interface.md is its manual.
 *
 * Zero means "not given" in every field, so a designated initialiser names only what differs from
 * ONNX's defaults. No function keeps a pointer that it is passed. A failed call leaves its outputs
 * untouched. */
#ifndef RESPOOL_RESPOOL_H_
#define RESPOOL_RESPOOL_H_

#include <stddef.h>
#include <stdint.h>

#include "respool/export.h"
#include "respool/version.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef int32_t respool_status;
enum {
  RESPOOL_OK = 0,
  RESPOOL_INVALID_ARGUMENT = 1, /* The call has no right answer. */
  RESPOOL_UNSUPPORTED = 2,      /* It has one, but is past a limit or needs what is missing. */
  RESPOOL_OUT_OF_MEMORY = 3
};

/* Written by a call that fails: names the attribute at fault, its value and what would be
 * accepted. Every `error` parameter may be null. */
typedef struct respool_error {
  char message[256];
} respool_error;

typedef struct respool_ints {
  const int64_t* data;
  size_t size;
} respool_ints;

typedef struct respool_floats {
  const float* data;
  size_t size;
} respool_floats;

typedef struct respool_doubles {
  const double* data;
  size_t size;
} respool_doubles;

/* Tensors */

typedef int32_t respool_type;
enum {
  RESPOOL_FLOAT32 = 0,
  RESPOOL_FLOAT64 = 1,
  RESPOOL_FLOAT16 = 2,
  RESPOOL_BFLOAT16 = 3,
  RESPOOL_UINT8 = 4,
  RESPOOL_INT8 = 5,
  RESPOOL_UINT16 = 6,
  RESPOOL_INT16 = 7,
  RESPOOL_UINT32 = 8,
  RESPOOL_INT32 = 9,
  RESPOOL_UINT64 = 10,
  RESPOOL_INT64 = 11,
  RESPOOL_BOOLEAN = 12,
  RESPOOL_COMPLEX64 = 13,
  RESPOOL_COMPLEX128 = 14
};

typedef struct respool_layout {
  respool_type type;
  respool_ints shape;   /* In logical order whatever the strides: N, C, spatial... for pooling. */
  respool_ints strides; /* In elements, of either sign. Empty means dense and row-major. */
} respool_layout;

/* This struct and the next must start from an initialiser or from memset. Later versions put new
 * fields where `reserved` is, so its entries must be null. */
typedef struct respool_layouts {
  respool_layout input;
  respool_layout output;
  /* int64. Optional for the max operators, shaped like the output. MaxUnpool needs it, shaped
   * like the input. RoiAlign needs it for its batch indices, with one for each box. */
  const respool_layout* indices;
  /* RoiAlign's rois or GridSample's grid, of any float type. */
  const respool_layout* coordinates;
  /* ResizeYuv's chroma planes. Its `input` is the Y plane. */
  const respool_layout* u;
  const respool_layout* v;
  const void* reserved[6];
} respool_layouts;

/* The address of element (0, ..., 0) of each tensor. None needs alignment. */
typedef struct respool_buffers {
  const void* input;
  void* output;
  int64_t* indices;              /* Written by the max operators. */
  const int64_t* unpool_indices; /* Read by MaxUnpool. */
  const void* coordinates;       /* Read by RoiAlign and GridSample. */
  const int64_t* batch_indices;  /* Read by RoiAlign. */
  const void* u;                 /* Read by ResizeYuv, like `v`. */
  const void* v;
  const void* reserved[6];
} respool_buffers;

/* Bytes per element, or 0 for a value that is not a type. */
RESPOOL_API size_t respool_element_size(respool_type type);

/* Writes the shape.size strides of a logical N, C, spatial... stored densely as N, spatial..., C.
 */
RESPOOL_API respool_status respool_channels_last(respool_ints shape, int64_t* strides,
                                                 respool_error* error);

/* Operators */

typedef int32_t respool_kind;
enum {
  RESPOOL_RESIZE = 1,
  RESPOOL_MAX_POOL = 2,
  RESPOOL_AVERAGE_POOL = 3,
  RESPOOL_LP_POOL = 4,
  RESPOOL_GLOBAL_MAX_POOL = 5,
  RESPOOL_GLOBAL_AVERAGE_POOL = 6,
  RESPOOL_GLOBAL_LP_POOL = 7,
  RESPOOL_ADAPTIVE_MAX_POOL = 8,
  RESPOOL_ADAPTIVE_AVERAGE_POOL = 9,
  RESPOOL_MAX_UNPOOL = 10,
  RESPOOL_ROI_ALIGN = 11,
  RESPOOL_GRID_SAMPLE = 12,
  RESPOOL_RESIZE_YUV = 13
};

/* real = scale * (stored - zero_point), for 8-bit input `x` and output `y`. */
typedef struct respool_quantization {
  float x_scale;
  int32_t x_zero_point;
  float y_scale;
  int32_t y_zero_point;
} respool_quantization;

/* An operator with its attributes, under ONNX's names and with ONNX's strings. Giving one that the
 * operator does not have is an error. A number whose default is not zero is given by address.
 * Later versions add fields at the end. */
typedef struct respool_operator {
  size_t struct_size; /* sizeof(respool_operator) */
  respool_kind kind;

  /* Resize. Exactly one of the first three, with an entry for each of `axes` (by default, all). */
  respool_ints sizes;
  respool_floats scales;
  respool_ints scale_fractions; /* Exact scales: numerator, denominator, numerator, ... */
  respool_ints axes;
  const char* mode;                           /* "nearest" */
  const char* coordinate_transformation_mode; /* "half_pixel" */
  const char* nearest_mode;                   /* "round_prefer_floor" */
  const char* keep_aspect_ratio_policy;       /* "stretch" */
  int32_t antialias;
  int32_t exclude_outside;
  const float* cubic_coeff_a; /* -0.75 */
  respool_floats roi;         /* All starts, then all ends. */
  double extrapolation_value;
  /* A float or 8-bit output receives result * channel_scale[c] + channel_bias[c]. */
  respool_floats channel_scale;
  respool_floats channel_bias;
  const int64_t* channel_axis; /* 1 */

  /* Pooling */
  respool_ints kernel_shape;
  respool_ints strides;
  respool_ints pads; /* All beginnings, then all ends. */
  respool_ints dilations;
  const char* auto_pad; /* "NOTSET" */
  int32_t ceil_mode;
  int32_t count_include_pad;
  int64_t storage_order;
  const double* p;                          /* 2 */
  respool_ints output_size;                 /* Adaptive pooling: one per spatial axis. */
  const respool_quantization* quantization; /* The average operators. */

  /* The whole shape that the host inferred: Resize by scales, windowed pooling and MaxUnpool. */
  respool_ints output_shape;
  const char* convention; /* "frameworks": Resize and MaxUnpool. */

  /* Resize. The lists have all starts, then all ends, over `axes`. */
  const int64_t* lanczos_radius; /* 3 */
  respool_floats box;            /* The part of the input to resize, in pixel edges. */
  respool_ints crop;             /* The part of the result to return. */

  /* RoiAlign also takes `mode` ("avg") and `coordinate_transformation_mode`, and GridSample `mode`
   * ("linear"). */
  const int64_t* output_height; /* 1 */
  const int64_t* output_width;  /* 1 */
  int64_t sampling_ratio;
  const double* spatial_scale; /* 1 */
  const char* padding_mode;    /* "zeros" */
  int64_t align_corners;

  /* Resize under Pillow's conventions: whether the last of 2 or 4 channels is alpha. */
  const int32_t* alpha;

  /* Resize and ResizeYuv. Instead of `extrapolation_value`: one for each channel. */
  respool_doubles extrapolation_values;

  /* Resize, to labels: the index along `channel_axis` of the greatest value, or whether each
   * exceeds a threshold. */
  int64_t argmax;
  const double* threshold;

  /* ResizeYuv needs the first two. Of Resize's attributes it takes `sizes`, `mode`, `antialias`,
   * the filter's constants, `box`, `crop`, the extrapolation values, and the scale and bias. */
  const char* matrix;          /* "bt601", "bt709" or "bt2020" */
  const char* range;           /* "limited" or "full" */
  const char* chroma_location; /* "left" */
  const int64_t* bits;         /* All those of the planes' type. */
} respool_operator;

/* Checks the attributes and writes the output's input_shape.size extents, or 3 for ResizeYuv,
 * whose input is its Y plane. It allocates nothing. */
RESPOOL_API respool_status respool_output_shape(const respool_operator* op,
                                                respool_ints input_shape, int64_t* output_shape,
                                                respool_error* error);

/* The same for RoiAlign and GridSample, given also the shape of their rois or grid. */
RESPOOL_API respool_status respool_sampled_shape(const respool_operator* op,
                                                 respool_ints input_shape,
                                                 respool_ints coordinates_shape,
                                                 int64_t* output_shape, respool_error* error);

/* Running */

/* Every `execution` parameter may be null. Later versions add fields at the end. */
typedef struct respool_execution {
  size_t struct_size; /* sizeof(respool_execution) */
  /* The most that a run uses; 0 means the caller's oneTBB arena, up to the environment's
   * RESPOOL_THREADS or else OMP_NUM_THREADS. */
  int32_t threads;
  const char* target; /* By default the environment's RESPOOL_TARGET, else respool_target(0). */
} respool_execution;

/* The one-shot call: plans, then runs. */
RESPOOL_API respool_status respool_run(const respool_operator* op, const respool_layouts* layouts,
                                       const respool_buffers* buffers,
                                       const respool_execution* execution, respool_error* error);

/* An operator bound to layouts and a target. It is immutable and serves concurrent runs. */
typedef struct respool_plan respool_plan;

RESPOOL_API respool_status respool_plan_create(const respool_operator* op,
                                               const respool_layouts* layouts,
                                               const respool_execution* execution,
                                               respool_plan** plan, respool_error* error);
/* Accepts null. */
RESPOOL_API void respool_plan_destroy(respool_plan* plan);

/* Runs on respool's threads, and allocates the scratch. */
RESPOOL_API respool_status respool_plan_run(const respool_plan* plan,
                                            const respool_buffers* buffers, respool_error* error);

/* These two run on the calling thread and allocate nothing. `scratch` holds
 * respool_plan_scratch_size() bytes or more, with any alignment and contents, and is not shared
 * with a concurrent call. Any thread may run any task, in any order. */
RESPOOL_API respool_status respool_plan_run_inline(const respool_plan* plan,
                                                   const respool_buffers* buffers, void* scratch,
                                                   size_t scratch_size, respool_error* error);
RESPOOL_API respool_status respool_plan_run_task(const respool_plan* plan, size_t task,
                                                 const respool_buffers* buffers, void* scratch,
                                                 size_t scratch_size, respool_error* error);

/* For a null plan these give 0 or "". The strings live as long as the plan. */
RESPOOL_API size_t respool_plan_task_count(const respool_plan* plan);
RESPOOL_API size_t respool_plan_scratch_size(const respool_plan* plan);
RESPOOL_API const char* respool_plan_target(const respool_plan* plan);
/* 1 if every pass over the data uses the target's vector kernels, else 0. */
RESPOOL_API int32_t respool_plan_vectorized(const respool_plan* plan);
/* One line for people: the target, why it was chosen, and the passes. Its wording may change. */
RESPOOL_API const char* respool_plan_description(const respool_plan* plan);

/* The targets that this build can run on this CPU, best first. Null follows "scalar", the last. */
RESPOOL_API const char* respool_target(size_t index);

/* "major.minor.patch" of the library that is loaded. */
RESPOOL_API const char* respool_version(void);

#ifdef __cplusplus
} /* extern "C" */
#endif

#endif /* RESPOOL_RESPOOL_H_ */
