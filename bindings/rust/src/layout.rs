use crate::{sys, Element, Error, Result};

/// Where a tensor's elements lie in a slice.
///
/// The shape is in logical order whatever the strides: N, C, spatial... for pooling. The slice starts
/// at the element with the lowest address, which under a negative stride is not the first.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    shape: Vec<usize>,
    strides: Vec<isize>,
}

impl Layout {
    /// Without gaps, in row-major order.
    pub fn dense(shape: &[usize]) -> Self {
        Self::in_order(shape, (0..shape.len()).rev())
    }

    /// Without gaps, with the second axis innermost.
    pub fn channels_last(shape: &[usize]) -> Self {
        let order = [1].into_iter().chain((2..shape.len()).rev()).chain([0]);
        Self::in_order(shape, order.filter(|&axis| axis < shape.len()))
    }

    /// With strides in elements, of either sign. An input's may be zero.
    pub fn strided(shape: &[usize], strides: &[isize]) -> Self {
        Self { shape: shape.to_vec(), strides: strides.to_vec() }
    }

    /// The length of each axis.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The step along each axis, in elements.
    pub fn strides(&self) -> &[isize] {
        &self.strides
    }

    /// How long a slice must be to hold the tensor.
    pub fn span(&self) -> usize {
        if self.shape.contains(&0) {
            return 0;
        }
        self.reach(|_| true).saturating_add(1)
    }

    fn in_order(shape: &[usize], innermost_first: impl Iterator<Item = usize>) -> Self {
        let mut strides = vec![0; shape.len()];
        let mut stride: isize = 1;
        for axis in innermost_first {
            strides[axis] = stride;
            stride = stride.saturating_mul(shape[axis].max(1).try_into().unwrap_or(isize::MAX));
        }
        Self { shape: shape.to_vec(), strides }
    }

    /// The distance that the chosen strides cover.
    fn reach(&self, chosen: impl Fn(isize) -> bool) -> usize {
        std::iter::zip(&self.shape, &self.strides)
            .filter(|(_, &stride)| chosen(stride))
            .map(|(length, stride)| length.saturating_sub(1).saturating_mul(stride.unsigned_abs()))
            .fold(0, usize::saturating_add)
    }
}

/// The layouts of an operator's tensors.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct Layouts {
    pub(crate) input: Layout,
    pub(crate) output: Layout,
    pub(crate) indices: Option<Layout>,
    pub(crate) coordinates: Option<(Layout, i32)>,
    pub(crate) chroma: Option<[Layout; 2]>,
}

impl Layouts {
    /// Those of the input and the output.
    pub fn new(input: Layout, output: Layout) -> Self {
        Self { input, output, indices: None, coordinates: None, chroma: None }
    }

    /// Adds that of the indices which a max operator writes, or which MaxUnpool or RoiAlign reads.
    pub fn indices(self, indices: Layout) -> Self {
        Self { indices: Some(indices), ..self }
    }

    /// Adds that of RoiAlign's rois or GridSample's grid, whose elements are `C`.
    pub fn coordinates<C: Element>(self, coordinates: Layout) -> Self {
        Self { coordinates: Some((coordinates, C::TYPE)), ..self }
    }

    /// Adds those of ResizeYuv's chroma planes. Its input is the Y plane.
    pub fn chroma(self, u: Layout, v: Layout) -> Self {
        Self { chroma: Some([u, v]), ..self }
    }
}

/// A layout in the form that the library takes, and what a slice is checked against.
#[derive(Debug)]
pub(crate) struct Extent {
    name: &'static str,
    shape: Vec<i64>,
    strides: Vec<i64>,
    span: usize,
    origin: usize,
}

impl Extent {
    pub fn of(name: &'static str, layout: &Layout) -> Result<Self> {
        let Layout { shape, strides } = layout;
        if strides.len() != shape.len() {
            return Err(Error::invalid(format!(
                "{name} strides is {strides:?}, but shape {shape:?} needs one for each axis"
            )));
        }
        let span = layout.span();
        let origin = layout.reach(isize::is_negative).min(span);
        Ok(Self { name, shape: sys::to_i64(shape), strides: sys::to_i64(strides), span, origin })
    }

    /// The result points into `self`.
    pub fn in_c(&self, r#type: i32) -> sys::respool_layout {
        sys::respool_layout {
            r#type,
            shape: self.shape[..].into(),
            strides: self.strides[..].into(),
        }
    }

    /// Where element (0, ..., 0) lies in a slice of this length, if that holds the tensor.
    pub fn origin_in(&self, length: usize) -> Result<usize> {
        if length >= self.span {
            return Ok(self.origin);
        }
        let Self { name, span, .. } = self;
        Err(Error::invalid(format!("{name} has {length} elements, but its layout spans {span}")))
    }
}
