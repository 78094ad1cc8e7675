use super::{Attributes, GridSample, RoiAlign};
use crate::sys::{self, to_i64};
use crate::{GridMode, PaddingMode, RoiCoordinateMode, RoiMode};

impl RoiAlign {
    /// With the bins that each box is cut into.
    pub fn new(output_height: usize, output_width: usize) -> Self {
        let bins = to_i64(&[output_height, output_width]);
        Self(Attributes {
            output_height: Some(bins[0]),
            output_width: Some(bins[1]),
            ..Attributes::of(sys::RESPOOL_ROI_ALIGN)
        })
    }

    /// How a bin folds its samples. The default is the average.
    pub fn mode(self, value: RoiMode) -> Self {
        Self(Attributes { mode: Some(value.in_c()), ..self.0 })
    }

    /// The samples along each side of a bin. The default, 0, takes one for each pixel.
    pub fn sampling_ratio(self, value: u32) -> Self {
        Self(Attributes { sampling_ratio: value.into(), ..self.0 })
    }

    /// What turns the rois into pixels of the input. The default is 1.
    pub fn spatial_scale(self, value: f64) -> Self {
        Self(Attributes { spatial_scale: Some(value), ..self.0 })
    }

    /// Whether boxes shift by half a pixel. The default is `half_pixel`.
    pub fn coordinate_transformation_mode(self, value: RoiCoordinateMode) -> Self {
        Self(Attributes { coordinate_transformation_mode: Some(value.in_c()), ..self.0 })
    }
}

impl GridSample {
    /// With a filter.
    pub fn new(mode: GridMode) -> Self {
        Self(Attributes { mode: Some(mode.in_c()), ..Attributes::of(sys::RESPOOL_GRID_SAMPLE) })
    }

    /// What lies outside the input. The default is zeros.
    pub fn padding_mode(self, value: PaddingMode) -> Self {
        Self(Attributes { padding_mode: Some(value.in_c()), ..self.0 })
    }

    /// Whether -1 and 1 are the centres of the end pixels, and not their edges.
    pub fn align_corners(self, value: bool) -> Self {
        Self(Attributes { align_corners: value.into(), ..self.0 })
    }
}
