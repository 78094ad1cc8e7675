//! The operators. Each starts from ONNX's defaults, and has a method for each attribute.

mod attributes;
mod pooling;
mod resize;
mod sampling;

use attributes::{Attributes, Described};
pub use pooling::Quantization;

use crate::error::checked;
use crate::sys::{self, to_i64};
use crate::Result;

/// Any of this crate's operators.
pub trait Operator: Described + Send + Sync {
    /// Checks the attributes, and gives the shape of the result.
    fn output_shape(&self, input_shape: &[usize]) -> Result<Vec<usize>> {
        shape_of(&self.attributes().in_c(), input_shape)
    }

    /// The same for RoiAlign and GridSample, given also the shape of their rois or grid.
    fn sampled_shape(&self, input_shape: &[usize], coordinates: &[usize]) -> Result<Vec<usize>> {
        let shape = to_i64(coordinates);
        let layout = sys::respool_layout { shape: shape[..].into(), ..Default::default() };
        shape_of(
            &sys::respool_operator { coordinates: &layout, ..self.attributes().in_c() },
            input_shape,
        )
    }
}

fn shape_of(op: &sys::respool_operator, input_shape: &[usize]) -> Result<Vec<usize>> {
    let input = to_i64(input_shape);
    let mut output = vec![0; input.len()];
    // SAFETY: the library writes one extent for each of the input's.
    checked(|error| unsafe {
        sys::respool_output_shape(op, input[..].into(), output.as_mut_ptr(), error)
    })?;
    // An extent is below 2^31.
    Ok(output.into_iter().map(|extent| extent as usize).collect())
}

macro_rules! operators {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone)]
        #[must_use]
        pub struct $name(Attributes);

        impl Operator for $name {}
        impl Described for $name {
            fn attributes(&self) -> &Attributes {
                &self.0
            }
        }
    )*};
}

operators! {
    /// ONNX's Resize, and image preprocessing.
    Resize;
    /// ONNX's MaxPool.
    MaxPool;
    /// ONNX's AveragePool.
    AveragePool;
    /// ONNX's LpPool.
    LpPool;
    /// The maximum over all spatial axes.
    GlobalMaxPool;
    /// The mean over all spatial axes.
    GlobalAveragePool;
    /// The norm over all spatial axes.
    GlobalLpPool;
    /// The maxima of windows that share out the input.
    AdaptiveMaxPool;
    /// The means of windows that share out the input.
    AdaptiveAveragePool;
    /// ONNX's MaxUnpool.
    MaxUnpool;
    /// ONNX's RoiAlign.
    RoiAlign;
    /// ONNX's GridSample.
    GridSample;
}
