use super::{Attributes, Resize, ResizeYuv};
use crate::sys::{self, to_i64};
use crate::{
    AspectPolicy, ChromaLocation, Convention, CoordinateMode, NearestMode, ResizeMode, YuvMatrix,
    YuvRange,
};

macro_rules! resizing_methods {
    () => {
        /// The filter. The default is nearest.
        pub fn mode(self, value: ResizeMode) -> Self {
            Self(Attributes { mode: Some(value.in_c()), ..self.0 })
        }

        /// How nearest rounds. The default is `round_prefer_floor`.
        pub fn nearest_mode(self, value: NearestMode) -> Self {
            Self(Attributes { nearest_mode: Some(value.in_c()), ..self.0 })
        }

        /// Widens the filter along axes that shrink.
        pub fn antialias(self, value: bool) -> Self {
            Self(Attributes { antialias: value, ..self.0 })
        }

        /// Drops the taps outside the input, and normalises the rest.
        pub fn exclude_outside(self, value: bool) -> Self {
            Self(Attributes { exclude_outside: value, ..self.0 })
        }

        /// The shape of the cubic filter. The default is -0.75.
        pub fn cubic_coeff_a(self, value: f32) -> Self {
            Self(Attributes { cubic_coeff_a: Some(value), ..self.0 })
        }

        /// From 2 to 8. The default is 3.
        pub fn lanczos_radius(self, value: u8) -> Self {
            Self(Attributes { lanczos_radius: Some(value.into()), ..self.0 })
        }

        /// The part of the input to resize, in pixel edges: all starts, then all ends. C calls it `box`.
        pub fn source_box(self, values: &[f32]) -> Self {
            Self(Attributes { r#box: values.to_vec(), ..self.0 })
        }

        /// The part of the result to return: all starts, then all ends.
        pub fn crop(self, values: &[impl Copy + TryInto<i64>]) -> Self {
            Self(Attributes { crop: to_i64(values), ..self.0 })
        }

        /// What outputs get that lie outside the input or the result.
        pub fn extrapolation_value(self, value: f64) -> Self {
            Self(Attributes { extrapolation_value: value, ..self.0 })
        }

        /// Instead of `extrapolation_value`: one for each channel.
        pub fn extrapolation_values(self, values: &[f64]) -> Self {
            Self(Attributes { extrapolation_values: values.to_vec(), ..self.0 })
        }

        /// Multiplies the result, by one factor or by one for each channel.
        pub fn channel_scale(self, values: &[f32]) -> Self {
            Self(Attributes { channel_scale: values.to_vec(), ..self.0 })
        }

        /// Is added after the scale, as one term or one for each channel.
        pub fn channel_bias(self, values: &[f32]) -> Self {
            Self(Attributes { channel_bias: values.to_vec(), ..self.0 })
        }
    };
}

impl Resize {
    /// To a length for each of the axes.
    pub fn to_sizes(sizes: &[impl Copy + TryInto<i64>]) -> Self {
        Self(Attributes { sizes: to_i64(sizes), ..Attributes::of(sys::RESPOOL_RESIZE) })
    }

    /// By a factor for each of the axes.
    pub fn by_scales(scales: &[f32]) -> Self {
        Self(Attributes { scales: scales.to_vec(), ..Attributes::of(sys::RESPOOL_RESIZE) })
    }

    /// By an exact numerator and denominator for each of the axes.
    pub fn by_fractions(scale_fractions: &[[i64; 2]]) -> Self {
        Self(Attributes {
            scale_fractions: scale_fractions.concat(),
            ..Attributes::of(sys::RESPOOL_RESIZE)
        })
    }

    resizing_methods!();

    /// The axes that the other lists cover. The default is all.
    pub fn axes(self, values: &[impl Copy + TryInto<i64>]) -> Self {
        Self(Attributes { axes: to_i64(values), ..self.0 })
    }

    /// Where outputs lie on the input. The default is `half_pixel`.
    pub fn coordinate_transformation_mode(self, value: CoordinateMode) -> Self {
        Self(Attributes { coordinate_transformation_mode: Some(value.in_c()), ..self.0 })
    }

    /// Whether sizes keep the input's proportions. The default is `stretch`.
    pub fn keep_aspect_ratio_policy(self, value: AspectPolicy) -> Self {
        Self(Attributes { keep_aspect_ratio_policy: Some(value.in_c()), ..self.0 })
    }

    /// For `tf_crop_and_resize`: all starts, then all ends, as shares of each axis.
    pub fn roi(self, values: &[f32]) -> Self {
        Self(Attributes { roi: values.to_vec(), ..self.0 })
    }

    /// The axis of the lists for each channel, and of `argmax`, which needs it. The default is 1,
    /// unless that axis is resized.
    pub fn channel_axis(self, value: i64) -> Self {
        Self(Attributes { channel_axis: Some(value), ..self.0 })
    }

    /// Whose answer to give. The default is the frameworks'.
    pub fn convention(self, value: Convention) -> Self {
        Self(Attributes { convention: Some(value.in_c()), ..self.0 })
    }

    /// Whether the last of 2 or 4 channels is alpha, which Pillow's conventions need to know.
    pub fn alpha(self, value: bool) -> Self {
        Self(Attributes { alpha: Some(value.into()), ..self.0 })
    }

    /// The whole output shape that the host inferred, which C calls `output_shape`.
    pub fn inferred_shape(self, values: &[impl Copy + TryInto<i64>]) -> Self {
        Self(Attributes { output_shape: to_i64(values), ..self.0 })
    }

    /// Gives the index along `channel_axis` of the greatest resized value, as any integer type.
    pub fn argmax(self, value: bool) -> Self {
        Self(Attributes { argmax: value.into(), ..self.0 })
    }

    /// Gives whether each resized value exceeds this one, as `bool` or `u8`.
    pub fn threshold(self, value: f64) -> Self {
        Self(Attributes { threshold: Some(value), ..self.0 })
    }
}

impl ResizeYuv {
    /// With the matrix and the range that the video's metadata gives.
    pub fn new(matrix: YuvMatrix, range: YuvRange) -> Self {
        Self(Attributes {
            matrix: Some(matrix.in_c()),
            range: Some(range.in_c()),
            ..Attributes::of(sys::RESPOOL_RESIZE_YUV)
        })
    }

    /// The height and the width to resize to. The default is the frame's own.
    pub fn sizes(self, values: &[impl Copy + TryInto<i64>]) -> Self {
        Self(Attributes { sizes: to_i64(values), ..self.0 })
    }

    resizing_methods!();

    /// Where halved chroma lies across the width. The default is `left`, as in video codecs.
    pub fn chroma_location(self, value: ChromaLocation) -> Self {
        Self(Attributes { chroma_location: Some(value.in_c()), ..self.0 })
    }

    /// How many low bits of a sample hold its value. The default is all, which also suits P010.
    pub fn bits(self, value: u8) -> Self {
        Self(Attributes { bits: Some(value.into()), ..self.0 })
    }
}
