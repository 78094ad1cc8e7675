//! What every operator holds: the attributes that it was given, in the types that C takes.

use std::ffi::{c_char, CStr};
use std::ptr;

use crate::{sys, AspectPolicy, AutoPad, Convention, NearestMode, PaddingMode};

#[derive(Clone, Default)]
pub struct Attributes {
    pub kind: i32,
    pub sizes: Vec<i64>,
    pub scales: Vec<f32>,
    pub scale_fractions: Vec<i64>,
    pub axes: Vec<i64>,
    // Each operator has its own enums for these two.
    pub mode: Option<&'static CStr>,
    pub coordinate_transformation_mode: Option<&'static CStr>,
    pub nearest_mode: Option<NearestMode>,
    pub keep_aspect_ratio_policy: Option<AspectPolicy>,
    pub antialias: bool,
    pub exclude_outside: bool,
    pub cubic_coeff_a: Option<f32>,
    pub roi: Vec<f32>,
    pub extrapolation_value: f64,
    pub channel_scale: Vec<f32>,
    pub channel_bias: Vec<f32>,
    pub channel_axis: Option<i64>,
    pub kernel_shape: Vec<i64>,
    pub strides: Vec<i64>,
    pub pads: Vec<i64>,
    pub dilations: Vec<i64>,
    pub auto_pad: Option<AutoPad>,
    pub ceil_mode: bool,
    pub count_include_pad: bool,
    pub storage_order: i64,
    pub p: Option<f64>,
    pub output_size: Vec<i64>,
    pub quantization: Option<sys::respool_quantization>,
    pub inferred_shape: Vec<i64>,
    pub convention: Option<Convention>,
    pub lanczos_radius: Option<i64>,
    pub source_box: Vec<f32>,
    pub crop: Vec<i64>,
    pub output_height: Option<i64>,
    pub output_width: Option<i64>,
    pub sampling_ratio: i64,
    pub spatial_scale: Option<f64>,
    pub padding_mode: Option<PaddingMode>,
    pub align_corners: bool,
}

fn address<T>(value: &Option<T>) -> *const T {
    value.as_ref().map_or(ptr::null(), ptr::from_ref)
}

fn text<T>(choice: Option<T>, in_c: fn(T) -> &'static CStr) -> *const c_char {
    choice.map_or(ptr::null(), |choice| in_c(choice).as_ptr())
}

impl Attributes {
    pub fn of(kind: i32) -> Self {
        Self { kind, ..Self::default() }
    }

    /// The result points into `self`.
    pub fn in_c(&self) -> sys::respool_operator {
        sys::respool_operator {
            struct_size: std::mem::size_of::<sys::respool_operator>(),
            kind: self.kind,
            sizes: self.sizes[..].into(),
            scales: self.scales[..].into(),
            scale_fractions: self.scale_fractions[..].into(),
            axes: self.axes[..].into(),
            mode: self.mode.map_or(ptr::null(), CStr::as_ptr),
            coordinate_transformation_mode: self
                .coordinate_transformation_mode
                .map_or(ptr::null(), CStr::as_ptr),
            nearest_mode: text(self.nearest_mode, NearestMode::in_c),
            keep_aspect_ratio_policy: text(self.keep_aspect_ratio_policy, AspectPolicy::in_c),
            antialias: self.antialias.into(),
            exclude_outside: self.exclude_outside.into(),
            cubic_coeff_a: address(&self.cubic_coeff_a),
            roi: self.roi[..].into(),
            extrapolation_value: self.extrapolation_value,
            channel_scale: self.channel_scale[..].into(),
            channel_bias: self.channel_bias[..].into(),
            channel_axis: address(&self.channel_axis),
            kernel_shape: self.kernel_shape[..].into(),
            strides: self.strides[..].into(),
            pads: self.pads[..].into(),
            dilations: self.dilations[..].into(),
            auto_pad: text(self.auto_pad, AutoPad::in_c),
            ceil_mode: self.ceil_mode.into(),
            count_include_pad: self.count_include_pad.into(),
            storage_order: self.storage_order,
            p: address(&self.p),
            output_size: self.output_size[..].into(),
            quantization: address(&self.quantization),
            output_shape: self.inferred_shape[..].into(),
            convention: text(self.convention, Convention::in_c),
            lanczos_radius: address(&self.lanczos_radius),
            r#box: self.source_box[..].into(),
            crop: self.crop[..].into(),
            coordinates: ptr::null(),
            output_height: address(&self.output_height),
            output_width: address(&self.output_width),
            sampling_ratio: self.sampling_ratio,
            spatial_scale: address(&self.spatial_scale),
            padding_mode: text(self.padding_mode, PaddingMode::in_c),
            align_corners: self.align_corners.into(),
        }
    }
}

/// No other crate can name this, so none can add an operator.
pub trait Described {
    fn attributes(&self) -> &Attributes;
}
