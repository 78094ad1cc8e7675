use std::ffi::c_void;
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
    chroma: Option<[&'a [X]; 2]>,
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
        Self { input, output, indices: None, input_indices: None, coordinates: None, chroma: None }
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

    /// Adds ResizeYuv's chroma planes, which may overlap: NV12's are `uv` and `&uv[1..]`.
    pub fn chroma(self, u: &'a [X], v: &'a [X]) -> Self {
        Self { chroma: Some([u, v]), ..self }
    }

    /// Checks that each slice holds its tensor.
    pub(crate) fn locate(self, extents: &Extents) -> Result<sys::respool_buffers> {
        let index_origin = |length| {
            extents.indices.as_ref().ok_or_else(|| unplanned("indices"))?.origin_in(length)
        };
        let first_of = |slice: &[X], extent: &Extent| -> Result<*const c_void> {
            Ok(slice.as_ptr().wrapping_add(extent.origin_in(slice.len())?).cast())
        };
        let input = first_of(self.input, &extents.input)?;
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
        let coordinates = match self.coordinates {
            Some(values) => values.locate(extents)?,
            None => ptr::null(),
        };
        let [u, v] = match (self.chroma, &extents.chroma) {
            (Some([u, v]), Some([at_u, at_v])) => [first_of(u, at_u)?, first_of(v, at_v)?],
            (Some(_), None) => return Err(unplanned("chroma planes")),
            (None, _) => [ptr::null(); 2],
        };
        // An operator reads at most one of the two kinds of indices.
        Ok(sys::respool_buffers {
            input,
            output,
            indices,
            unpool_indices: read,
            coordinates,
            batch_indices: read,
            u,
            v,
            ..Default::default()
        })
    }
}

impl Untyped<'_> {
    /// Checks that the slice holds the plan's coordinates, and finds the first.
    fn locate(&self, extents: &Extents) -> Result<*const c_void> {
        let (extent, planned) =
            extents.coordinates.as_ref().ok_or_else(|| unplanned("coordinates"))?;
        if self.r#type != *planned {
            return Err(Error::invalid(
                "coordinates must have the element type of their layout".into(),
            ));
        }
        let origin = extent.origin_in(self.bytes.len() / self.element_size)?;
        Ok(self.bytes.as_ptr().wrapping_add(origin * self.element_size).cast())
    }
}

fn unplanned(name: &str) -> Error {
    Error::invalid(format!("{name} are given, but the plan has no layout for them"))
}

/// What a plan checks its slices against.
pub(crate) struct Extents {
    pub input: Extent,
    pub output: Extent,
    pub indices: Option<Extent>,
    pub coordinates: Option<(Extent, i32)>,
    pub chroma: Option<[Extent; 2]>,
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
            chroma: match &layouts.chroma {
                Some([u, v]) => Some([Extent::of("u", u)?, Extent::of("v", v)?]),
                None => None,
            },
        })
    }
}
