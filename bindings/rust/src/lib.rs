#![doc = include_str!("../../../docs/rust.md")]

mod buffers;
mod choices;
mod element;
mod error;
mod execution;
mod layout;
mod operators;
mod plan;
mod sys;

pub use buffers::Buffers;
pub use choices::{
    AspectPolicy, AutoPad, ChromaLocation, Convention, CoordinateMode, GridMode, NearestMode,
    PaddingMode, ResizeMode, RoiCoordinateMode, RoiMode, Target, YuvMatrix, YuvRange,
};
pub use element::Element;
pub use error::{Error, ErrorKind, Result};
pub use execution::{targets, version, Execution};
pub use layout::{Layout, Layouts};
pub use operators::{
    AdaptiveAveragePool, AdaptiveMaxPool, AveragePool, GlobalAveragePool, GlobalLpPool,
    GlobalMaxPool, GridSample, LpPool, MaxPool, MaxUnpool, Operator, Quantization, Resize,
    ResizeYuv, RoiAlign,
};
pub use plan::{run, Plan, Task};
