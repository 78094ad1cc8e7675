//! The operators. Each starts from ONNX's defaults, and has a method for each attribute.

mod attributes;
mod pooling;
mod resize;
mod sampling;

pub(crate) use attributes::respool_operator;
use attributes::{Attributes, Described};
pub use pooling::Quantization;

use crate::error::checked;
use crate::sys::{self, to_i64};
use crate::Result;

/// Any of this crate's operators.
pub trait Operator: Described + Send + Sync {
    /// Checks the attributes, and gives the shape of the result. ResizeYuv's input is its Y plane.
    fn output_shape(&self, input_shape: &[usize]) -> Result<Vec<usize>> {
        let op = self.attributes().in_c();
        // SAFETY: the output has room for each extent that the library writes.
        shape_from(self.attributes(), input_shape, |input, output, error| unsafe {
            sys::respool_output_shape(&op, input, output, error)
        })
    }

    /// The same for RoiAlign and GridSample, given also the shape of their rois or grid.
    fn sampled_shape(&self, input_shape: &[usize], coordinates: &[usize]) -> Result<Vec<usize>> {
        let (op, coordinates) = (self.attributes().in_c(), to_i64(coordinates));
        // SAFETY: the output has room for each extent that the library writes.
        shape_from(self.attributes(), input_shape, |input, output, error| unsafe {
            sys::respool_sampled_shape(&op, input, coordinates[..].into(), output, error)
        })
    }
}

/// Gives `infer` the input's shape, and room for the output's.
fn shape_from(
    attributes: &Attributes,
    input_shape: &[usize],
    infer: impl FnOnce(sys::respool_ints, *mut i64, *mut sys::respool_error) -> i32,
) -> Result<Vec<usize>> {
    let input = to_i64(input_shape);
    let mut output = vec![0; attributes.output_rank(input.len())];
    checked(|error| infer(input[..].into(), output.as_mut_ptr(), error))?;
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
    /// ONNX's Resize, image preprocessing, and labels from scores.
    Resize;
    /// Resizes a video frame's planes, and converts them to RGB of shape `[3, height, width]`.
    ResizeYuv;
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
