//! What every operator holds: the attributes that it was given. One list makes both the struct that
//! owns them and C's `respool_operator`, which points into it.

use std::ffi::{c_char, CStr};
use std::ptr;

use crate::sys::{self, respool_doubles, respool_floats, respool_ints, respool_quantization};

/// One of ONNX's strings, or none for the default.
type Choice = Option<&'static CStr>;

/// A value that a field of `respool_operator` copies or points to.
pub trait Held {
    type InC;
    fn in_c(&self) -> Self::InC;
}

macro_rules! held {
    ($($type:ty => $in_c:ty, $convert:expr;)*) => {$(
        impl Held for $type {
            type InC = $in_c;
            fn in_c(&self) -> $in_c {
                let convert: fn(&Self) -> $in_c = $convert;
                convert(self)
            }
        }
    )*};
}

held! {
    bool => i32, |&flag| flag.into();
    i32 => i32, |&number| number;
    i64 => i64, |&number| number;
    f64 => f64, |&number| number;
    Vec<i64> => respool_ints, |list| list[..].into();
    Vec<f32> => respool_floats, |list| list[..].into();
    Vec<f64> => respool_doubles, |list| list[..].into();
    Choice => *const c_char, |text| text.map_or(ptr::null(), CStr::as_ptr);
    Option<i32> => *const i32, sys::address;
    Option<i64> => *const i64, sys::address;
    Option<f32> => *const f32, sys::address;
    Option<f64> => *const f64, sys::address;
    Option<respool_quantization> => *const respool_quantization, sys::address;
}

macro_rules! attributes {
    ($($field:ident: $type:ty,)*) => {
        #[derive(Clone, Default)]
        pub struct Attributes { $(pub $field: $type,)* }

        sys::header! {
            struct respool_operator { struct_size: usize, $($field: <$type as Held>::InC,)* }
        }

        impl Attributes {
            /// The result points into `self`.
            pub fn in_c(&self) -> respool_operator {
                let struct_size = std::mem::size_of::<respool_operator>();
                respool_operator { struct_size, $($field: self.$field.in_c(),)* }
            }
        }
    };
}

// In the header's order, and under its names.
attributes! {
    kind: i32,
    sizes: Vec<i64>,
    scales: Vec<f32>,
    scale_fractions: Vec<i64>,
    axes: Vec<i64>,
    mode: Choice,
    coordinate_transformation_mode: Choice,
    nearest_mode: Choice,
    keep_aspect_ratio_policy: Choice,
    antialias: bool,
    exclude_outside: bool,
    cubic_coeff_a: Option<f32>,
    roi: Vec<f32>,
    extrapolation_value: f64,
    channel_scale: Vec<f32>,
    channel_bias: Vec<f32>,
    channel_axis: Option<i64>,
    kernel_shape: Vec<i64>,
    strides: Vec<i64>,
    pads: Vec<i64>,
    dilations: Vec<i64>,
    auto_pad: Choice,
    ceil_mode: bool,
    count_include_pad: bool,
    storage_order: i64,
    p: Option<f64>,
    output_size: Vec<i64>,
    quantization: Option<sys::respool_quantization>,
    output_shape: Vec<i64>,
    convention: Choice,
    lanczos_radius: Option<i64>,
    r#box: Vec<f32>,
    crop: Vec<i64>,
    output_height: Option<i64>,
    output_width: Option<i64>,
    sampling_ratio: i64,
    spatial_scale: Option<f64>,
    padding_mode: Choice,
    align_corners: i64,
    alpha: Option<i32>,
    extrapolation_values: Vec<f64>,
    argmax: i64,
    threshold: Option<f64>,
    matrix: Choice,
    range: Choice,
    chroma_location: Choice,
    bits: Option<i64>,
}

impl Attributes {
    pub fn of(kind: i32) -> Self {
        Self { kind, ..Self::default() }
    }

    /// How many extents the library writes for an output's shape.
    pub fn output_rank(&self, input_rank: usize) -> usize {
        match self.kind {
            sys::RESPOOL_RESIZE_YUV => 3,
            _ => input_rank,
        }
    }
}

/// No other crate can name this, so none can add an operator.
pub trait Described {
    fn attributes(&self) -> &Attributes;
}
