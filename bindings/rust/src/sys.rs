//! The declarations of `respool/respool.h`. A test has a compiler check each against the header.
//! `respool_operator` is made from the list in `operators/attributes.rs`.
#![allow(non_camel_case_types)]
#![cfg_attr(not(feature = "half"), allow(dead_code))]

use std::ffi::{c_char, c_void};

use crate::operators::respool_operator;

#[cfg(test)]
pub mod check;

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
            #[allow(non_camel_case_types)]
            pub struct $name { $(pub $field: $type,)* }

            impl Default for $name {
                fn default() -> Self {
                    // SAFETY: every field is a number or a raw pointer, for which zero is a value.
                    unsafe { std::mem::zeroed() }
                }
            }

            #[cfg(test)]
            $crate::sys::check::spell!($name => stringify!($name));
        )*

        extern "C" {
            $(pub fn $function($($argument: $given),*) -> $result;)*
        }

        #[test]
        fn the_declarations_are_the_headers() {
            use $crate::sys::check;
            assert!(check::compiles(&[
                $(check::equal(stringify!($constant), $constant),)*
                $(
                    check::size::<$name>(),
                    $(check::field::<$name, $type>(
                        stringify!($field),
                        std::mem::offset_of!($name, $field),
                    ),)*
                )*
                $(check::function::<$result>(stringify!($function), &[
                    $(<$given as check::Spelled>::in_c()),*
                ]),)*
            ]));
        }
    };
}
pub(crate) use header;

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
    const RESPOOL_RESIZE_YUV = 13;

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
    struct respool_doubles {
        data: *const f64,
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
        coordinates: *const respool_layout,
        u: *const respool_layout,
        v: *const respool_layout,
        reserved: [*const c_void; 6],
    }
    struct respool_buffers {
        input: *const c_void,
        output: *mut c_void,
        indices: *mut i64,
        unpool_indices: *const i64,
        coordinates: *const c_void,
        batch_indices: *const i64,
        u: *const c_void,
        v: *const c_void,
        reserved: [*const c_void; 6],
    }
    struct respool_quantization {
        x_scale: f32,
        x_zero_point: i32,
        y_scale: f32,
        y_zero_point: i32,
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
    fn respool_sampled_shape(
        op: *const respool_operator,
        input_shape: respool_ints,
        coordinates_shape: respool_ints,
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

impl From<&[f64]> for respool_doubles {
    fn from(values: &[f64]) -> Self {
        Self { data: values.as_ptr(), size: values.len() }
    }
}

/// Null for a value that is not given.
pub fn address<T>(value: &Option<T>) -> *const T {
    value.as_ref().map_or(std::ptr::null(), std::ptr::from_ref)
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
