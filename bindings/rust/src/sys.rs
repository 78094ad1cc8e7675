//! The declarations of `respool/respool.h`. A test has a compiler check each against the header.
#![allow(non_camel_case_types)]
#![cfg_attr(not(feature = "half"), allow(dead_code))]

use std::ffi::{c_char, c_void};

#[cfg(test)]
mod check;

macro_rules! header {
    (
        $(const $constant:ident = $value:expr;)*
        $(struct $name:ident { $($field:ident: $type:ty,)* })*
        $(fn $function:ident($($argument:ident: $given:ty),*) -> $result:ty;)*
    ) => {
        $(pub const $constant: i32 = $value;)*

        $(
            #[repr(C)]
            #[derive(Clone, Copy)]
            pub struct $name { $(pub $field: $type,)* }

            impl Default for $name {
                fn default() -> Self {
                    // SAFETY: every field is a number or a raw pointer, for which zero is a value.
                    unsafe { std::mem::zeroed() }
                }
            }

            #[cfg(test)]
            check::spell!($name => stringify!($name));
        )*

        extern "C" {
            $(pub fn $function($($argument: $given),*) -> $result;)*
        }

        /// C++ that compiles only if the header agrees with these declarations.
        #[cfg(test)]
        fn assertions() -> Vec<String> {
            use check::Spelled;
            vec![
                $(check::equal(stringify!($constant), $constant),)*
                $(
                    check::size::<$name>(),
                    $(check::field::<$name, $type>(
                        stringify!($field),
                        std::mem::offset_of!($name, $field),
                    ),)*
                )*
                $(check::function::<$result>(stringify!($function), &[$(<$given>::in_c()),*]),)*
            ]
        }
    };
}

#[repr(C)]
pub struct respool_plan {
    opaque: [u8; 0],
}

header! {
    const RESPOOL_OK = 0;
    const RESPOOL_UNSUPPORTED = 2;
    const RESPOOL_OUT_OF_MEMORY = 3;

    const RESPOOL_FLOAT32 = 0;
    const RESPOOL_FLOAT64 = 1;
    const RESPOOL_FLOAT16 = 2;
    const RESPOOL_BFLOAT16 = 3;
    const RESPOOL_UINT8 = 4;
    const RESPOOL_INT8 = 5;
    const RESPOOL_UINT16 = 6;
    const RESPOOL_INT16 = 7;
    const RESPOOL_UINT32 = 8;
    const RESPOOL_INT32 = 9;
    const RESPOOL_UINT64 = 10;
    const RESPOOL_INT64 = 11;
    const RESPOOL_BOOLEAN = 12;

    const RESPOOL_RESIZE = 1;
    const RESPOOL_MAX_POOL = 2;
    const RESPOOL_AVERAGE_POOL = 3;
    const RESPOOL_LP_POOL = 4;
    const RESPOOL_GLOBAL_MAX_POOL = 5;
    const RESPOOL_GLOBAL_AVERAGE_POOL = 6;
    const RESPOOL_GLOBAL_LP_POOL = 7;
    const RESPOOL_ADAPTIVE_MAX_POOL = 8;
    const RESPOOL_ADAPTIVE_AVERAGE_POOL = 9;
    const RESPOOL_MAX_UNPOOL = 10;
    const RESPOOL_ROI_ALIGN = 11;
    const RESPOOL_GRID_SAMPLE = 12;

    struct respool_error {
        message: [c_char; 256],
    }
    struct respool_ints {
        data: *const i64,
        size: usize,
    }
    struct respool_floats {
        data: *const f32,
        size: usize,
    }
    struct respool_layout {
        r#type: i32,
        shape: respool_ints,
        strides: respool_ints,
    }
    struct respool_layouts {
        input: respool_layout,
        output: respool_layout,
        indices: *const respool_layout,
    }
    struct respool_buffers {
        input: *const c_void,
        output: *mut c_void,
        indices: *mut i64,
        unpool_indices: *const i64,
    }
    struct respool_sampling_buffers {
        input: *const c_void,
        output: *mut c_void,
        coordinates: *const c_void,
        batch_indices: *const i64,
    }
    struct respool_quantization {
        x_scale: f32,
        x_zero_point: i32,
        y_scale: f32,
        y_zero_point: i32,
    }
    struct respool_operator {
        struct_size: usize,
        kind: i32,
        sizes: respool_ints,
        scales: respool_floats,
        scale_fractions: respool_ints,
        axes: respool_ints,
        mode: *const c_char,
        coordinate_transformation_mode: *const c_char,
        nearest_mode: *const c_char,
        keep_aspect_ratio_policy: *const c_char,
        antialias: i32,
        exclude_outside: i32,
        cubic_coeff_a: *const f32,
        roi: respool_floats,
        extrapolation_value: f64,
        channel_scale: respool_floats,
        channel_bias: respool_floats,
        channel_axis: *const i64,
        kernel_shape: respool_ints,
        strides: respool_ints,
        pads: respool_ints,
        dilations: respool_ints,
        auto_pad: *const c_char,
        ceil_mode: i32,
        count_include_pad: i32,
        storage_order: i64,
        p: *const f64,
        output_size: respool_ints,
        quantization: *const respool_quantization,
        output_shape: respool_ints,
        convention: *const c_char,
        lanczos_radius: *const i64,
        r#box: respool_floats,
        crop: respool_ints,
        coordinates: *const respool_layout,
        output_height: *const i64,
        output_width: *const i64,
        sampling_ratio: i64,
        spatial_scale: *const f64,
        padding_mode: *const c_char,
        align_corners: i64,
    }
    struct respool_execution {
        struct_size: usize,
        threads: i32,
        target: *const c_char,
    }

    fn respool_output_shape(
        op: *const respool_operator,
        input_shape: respool_ints,
        output_shape: *mut i64,
        error: *mut respool_error
    ) -> i32;
    fn respool_plan_create(
        op: *const respool_operator,
        layouts: *const respool_layouts,
        execution: *const respool_execution,
        plan: *mut *mut respool_plan,
        error: *mut respool_error
    ) -> i32;
    fn respool_plan_destroy(plan: *mut respool_plan) -> ();
    fn respool_plan_run(
        plan: *const respool_plan,
        buffers: *const respool_buffers,
        error: *mut respool_error
    ) -> i32;
    fn respool_plan_run_inline(
        plan: *const respool_plan,
        buffers: *const respool_buffers,
        scratch: *mut c_void,
        scratch_size: usize,
        error: *mut respool_error
    ) -> i32;
    fn respool_plan_run_task(
        plan: *const respool_plan,
        task: usize,
        buffers: *const respool_buffers,
        scratch: *mut c_void,
        scratch_size: usize,
        error: *mut respool_error
    ) -> i32;
    fn respool_plan_run_sampling(
        plan: *const respool_plan,
        buffers: *const respool_sampling_buffers,
        error: *mut respool_error
    ) -> i32;
    fn respool_plan_run_inline_sampling(
        plan: *const respool_plan,
        buffers: *const respool_sampling_buffers,
        scratch: *mut c_void,
        scratch_size: usize,
        error: *mut respool_error
    ) -> i32;
    fn respool_plan_run_task_sampling(
        plan: *const respool_plan,
        task: usize,
        buffers: *const respool_sampling_buffers,
        scratch: *mut c_void,
        scratch_size: usize,
        error: *mut respool_error
    ) -> i32;
    fn respool_plan_task_count(plan: *const respool_plan) -> usize;
    fn respool_plan_scratch_size(plan: *const respool_plan) -> usize;
    fn respool_plan_target(plan: *const respool_plan) -> *const c_char;
    fn respool_plan_vectorized(plan: *const respool_plan) -> i32;
    fn respool_plan_description(plan: *const respool_plan) -> *const c_char;
    fn respool_target(index: usize) -> *const c_char;
    fn respool_version() -> *const c_char;
}

impl From<&[i64]> for respool_ints {
    fn from(values: &[i64]) -> Self {
        Self { data: values.as_ptr(), size: values.len() }
    }
}

impl From<&[f32]> for respool_floats {
    fn from(values: &[f32]) -> Self {
        Self { data: values.as_ptr(), size: values.len() }
    }
}

/// Values that do not fit become the largest that does, which the library then refuses.
pub fn to_i64<T: Copy + TryInto<i64>>(values: &[T]) -> Vec<i64> {
    values.iter().map(|&value| value.try_into().unwrap_or(i64::MAX)).collect()
}

/// # Safety
/// `text` is one of the library's strings, and lives for `'a`.
pub unsafe fn to_str<'a>(text: *const c_char) -> &'a str {
    std::ffi::CStr::from_ptr(text).to_str().unwrap_or_default()
}
