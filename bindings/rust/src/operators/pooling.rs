use super::{
    AdaptiveAveragePool, AdaptiveMaxPool, Attributes, AveragePool, GlobalAveragePool, GlobalLpPool,
    GlobalMaxPool, LpPool, MaxPool, MaxUnpool,
};
use crate::sys::{self, to_i64};
use crate::{AutoPad, Convention};

/// The scales of an 8-bit average, where `real = scale * (stored - zero_point)`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quantization {
    /// Of the input.
    pub x_scale: f32,
    /// Of the input.
    pub x_zero_point: i32,
    /// Of the output.
    pub y_scale: f32,
    /// Of the output.
    pub y_zero_point: i32,
}

macro_rules! placement_methods {
    () => {
        /// The step between windows on each spatial axis. The default is 1.
        pub fn strides(self, values: &[impl Copy + TryInto<i64>]) -> Self {
            Self(Attributes { strides: to_i64(values), ..self.0 })
        }

        /// All beginnings, then all ends.
        pub fn pads(self, values: &[impl Copy + TryInto<i64>]) -> Self {
            Self(Attributes { pads: to_i64(values), ..self.0 })
        }

        /// The whole output shape that the host inferred, which C calls `output_shape`.
        pub fn inferred_shape(self, values: &[impl Copy + TryInto<i64>]) -> Self {
            Self(Attributes { output_shape: to_i64(values), ..self.0 })
        }
    };
}

macro_rules! window_methods {
    () => {
        placement_methods!();

        /// The step between a window's taps on each spatial axis. The default is 1.
        pub fn dilations(self, values: &[impl Copy + TryInto<i64>]) -> Self {
            Self(Attributes { dilations: to_i64(values), ..self.0 })
        }

        /// Padding that follows from the input's shape.
        pub fn auto_pad(self, value: AutoPad) -> Self {
            Self(Attributes { auto_pad: Some(value.in_c()), ..self.0 })
        }

        /// Rounds the output's lengths up.
        pub fn ceil_mode(self, value: bool) -> Self {
            Self(Attributes { ceil_mode: value, ..self.0 })
        }
    };
}

macro_rules! quantization_method {
    () => {
        /// Averages 8-bit values that stand for real ones.
        pub fn quantization(self, value: Quantization) -> Self {
            let Quantization { x_scale, x_zero_point, y_scale, y_zero_point } = value;
            let in_c = sys::respool_quantization { x_scale, x_zero_point, y_scale, y_zero_point };
            Self(Attributes { quantization: Some(in_c), ..self.0 })
        }
    };
}

impl MaxPool {
    /// With a window's length on each spatial axis.
    pub fn new(kernel_shape: &[impl Copy + TryInto<i64>]) -> Self {
        Self(Attributes {
            kernel_shape: to_i64(kernel_shape),
            ..Attributes::of(sys::RESPOOL_MAX_POOL)
        })
    }

    window_methods!();

    /// 1 makes indices count the spatial axes in reverse order.
    pub fn storage_order(self, value: i64) -> Self {
        Self(Attributes { storage_order: value, ..self.0 })
    }
}

impl AveragePool {
    /// With a window's length on each spatial axis.
    pub fn new(kernel_shape: &[impl Copy + TryInto<i64>]) -> Self {
        Self(Attributes {
            kernel_shape: to_i64(kernel_shape),
            ..Attributes::of(sys::RESPOOL_AVERAGE_POOL)
        })
    }

    window_methods!();

    quantization_method!();

    /// Counts the padding in the divisor.
    pub fn count_include_pad(self, value: bool) -> Self {
        Self(Attributes { count_include_pad: value, ..self.0 })
    }
}

impl LpPool {
    /// With a window's length on each spatial axis.
    pub fn new(kernel_shape: &[impl Copy + TryInto<i64>]) -> Self {
        Self(Attributes {
            kernel_shape: to_i64(kernel_shape),
            ..Attributes::of(sys::RESPOOL_LP_POOL)
        })
    }

    window_methods!();

    /// The power of the norm. The default is 2.
    pub fn p(self, value: f64) -> Self {
        Self(Attributes { p: Some(value), ..self.0 })
    }
}

impl Default for GlobalMaxPool {
    fn default() -> Self {
        Self(Attributes::of(sys::RESPOOL_GLOBAL_MAX_POOL))
    }
}

impl Default for GlobalAveragePool {
    fn default() -> Self {
        Self(Attributes::of(sys::RESPOOL_GLOBAL_AVERAGE_POOL))
    }
}

impl GlobalAveragePool {
    quantization_method!();
}

impl Default for GlobalLpPool {
    fn default() -> Self {
        Self(Attributes::of(sys::RESPOOL_GLOBAL_LP_POOL))
    }
}

impl GlobalLpPool {
    /// The power of the norm. The default is 2.
    pub fn p(self, value: f64) -> Self {
        Self(Attributes { p: Some(value), ..self.0 })
    }
}

impl AdaptiveMaxPool {
    /// To a length on each spatial axis.
    pub fn new(output_size: &[impl Copy + TryInto<i64>]) -> Self {
        Self(Attributes {
            output_size: to_i64(output_size),
            ..Attributes::of(sys::RESPOOL_ADAPTIVE_MAX_POOL)
        })
    }
}

impl AdaptiveAveragePool {
    /// To a length on each spatial axis.
    pub fn new(output_size: &[impl Copy + TryInto<i64>]) -> Self {
        Self(Attributes {
            output_size: to_i64(output_size),
            ..Attributes::of(sys::RESPOOL_ADAPTIVE_AVERAGE_POOL)
        })
    }

    quantization_method!();
}

impl MaxUnpool {
    /// With a window's length on each spatial axis.
    pub fn new(kernel_shape: &[impl Copy + TryInto<i64>]) -> Self {
        Self(Attributes {
            kernel_shape: to_i64(kernel_shape),
            ..Attributes::of(sys::RESPOOL_MAX_UNPOOL)
        })
    }

    placement_methods!();

    /// Whose answer to give. The default is the frameworks'.
    pub fn convention(self, value: Convention) -> Self {
        Self(Attributes { convention: Some(value.in_c()), ..self.0 })
    }
}
