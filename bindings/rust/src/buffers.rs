use std::ptr;

use crate::layout::Extent;
use crate::{sys, Element, Error, Layouts, Result};

/// The slices of one run.
#[must_use]
pub struct Buffers<'a, X, Y = X> {
    input: &'a [X],
    output: &'a mut [Y],
    indices: Option<&'a mut [i64]>,
    input_indices: Option<&'a [i64]>,
    coordinates: Option<Untyped<'a>>,
}

/// A slice of any element type.
struct Untyped<'a> {
    bytes: &'a [u8],
    r#type: i32,
    element_size: usize,
}

impl<'a, X, Y> Buffers<'a, X, Y> {
    /// Those of the input and the output.
    pub fn new(input: &'a [X], output: &'a mut [Y]) -> Self {
        Self { input, output, indices: None, input_indices: None, coordinates: None }
    }

    /// Adds the indices that a max operator writes.
    pub fn indices(self, indices: &'a mut [i64]) -> Self {
        Self { indices: Some(indices), ..self }
    }

    /// Adds the indices that MaxUnpool reads.
    pub fn unpool_indices(self, indices: &'a [i64]) -> Self {
        Self { input_indices: Some(indices), ..self }
    }

    /// Adds the image of each of RoiAlign's boxes.
    pub fn batch_indices(self, indices: &'a [i64]) -> Self {
        self.unpool_indices(indices)
    }

    /// Adds RoiAlign's rois or GridSample's grid.
    pub fn coordinates<C: Element>(self, values: &'a [C]) -> Self {
        // SAFETY: no element type has padding.
        let bytes = unsafe {
            std::slice::from_raw_parts(values.as_ptr().cast(), std::mem::size_of_val(values))
        };
        let element_size = std::mem::size_of::<C>();
        Self { coordinates: Some(Untyped { bytes, r#type: C::TYPE, element_size }), ..self }
    }

    /// Checks that each slice holds its tensor.
    pub(crate) fn locate(self, extents: &Extents) -> Result<Located> {
        let unplanned =
            |name| Error::invalid(format!("{name} are given, but the plan has no layout for them"));
        let index_origin = |length| {
            extents.indices.as_ref().ok_or_else(|| unplanned("indices"))?.origin_in(length)
        };
        let input =
            self.input.as_ptr().wrapping_add(extents.input.origin_in(self.input.len())?).cast();
        let output = self
            .output
            .as_mut_ptr()
            .wrapping_add(extents.output.origin_in(self.output.len())?)
            .cast();
        let indices = match self.indices {
            Some(at) => at.as_mut_ptr().wrapping_add(index_origin(at.len())?),
            None => ptr::null_mut(),
        };
        let read = match self.input_indices {
            Some(at) => at.as_ptr().wrapping_add(index_origin(at.len())?),
            None => ptr::null(),
        };
        let Some(Untyped { bytes, r#type, element_size }) = self.coordinates else {
            return Ok(Located::Plain(sys::respool_buffers {
                input,
                output,
                indices,
                unpool_indices: read,
            }));
        };
        let (extent, planned) =
            extents.coordinates.as_ref().ok_or_else(|| unplanned("coordinates"))?;
        if r#type != *planned {
            return Err(Error::invalid(
                "coordinates must have the element type of their layout".into(),
            ));
        }
        let origin = extent.origin_in(bytes.len() / element_size)?;
        let coordinates = bytes.as_ptr().wrapping_add(origin * element_size).cast();
        Ok(Located::Sampling(sys::respool_sampling_buffers {
            input,
            output,
            coordinates,
            batch_indices: read,
        }))
    }
}

/// What a plan checks its slices against.
pub(crate) struct Extents {
    pub input: Extent,
    pub output: Extent,
    pub indices: Option<Extent>,
    pub coordinates: Option<(Extent, i32)>,
}

impl Extents {
    pub fn of(layouts: &Layouts) -> Result<Self> {
        Ok(Self {
            input: Extent::of("input", &layouts.input)?,
            output: Extent::of("output", &layouts.output)?,
            indices: layouts.indices.as_ref().map(|at| Extent::of("indices", at)).transpose()?,
            coordinates: match &layouts.coordinates {
                Some((at, r#type)) => Some((Extent::of("coordinates", at)?, *r#type)),
                None => None,
            },
        })
    }
}

/// Checked addresses, in the struct that C takes for the operator.
#[derive(Clone, Copy)]
pub(crate) enum Located {
    Plain(sys::respool_buffers),
    Sampling(sys::respool_sampling_buffers),
}
