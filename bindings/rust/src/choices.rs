//! The attributes that ONNX gives as strings.

use std::ffi::CStr;
use std::fmt;
use std::str::FromStr;

use crate::{Error, Result};

macro_rules! choices {
    ($($(#[$doc:meta])* $name:ident { $($variant:ident = $text:literal,)* })*) => {$(
        $(#[$doc])*
        ///
        /// It parses from its string, and displays as that.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $(#[doc = concat!("`", $text, "`")] $variant,)*
        }

        impl $name {
            pub(crate) fn in_c(self) -> &'static CStr {
                let text = match self {
                    $(Self::$variant => concat!($text, "\0"),)*
                };
                CStr::from_bytes_until_nul(text.as_bytes()).unwrap_or_default()
            }
        }

        impl FromStr for $name {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self> {
                match text {
                    $($text => Ok(Self::$variant),)*
                    _ => Err(Error::invalid(format!(
                        "{} is {text:?}, but must be one of {}",
                        stringify!($name),
                        [$($text),*].join(", ")
                    ))),
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.pad(&self.in_c().to_string_lossy())
            }
        }
    )*};
}

choices! {
    /// A resize's filter.
    ResizeMode {
        Nearest = "nearest",
        Linear = "linear",
        Cubic = "cubic",
        Lanczos = "lanczos",
        Area = "area",
    }
    /// Where a resize's outputs lie on its input.
    CoordinateMode {
        HalfPixel = "half_pixel",
        HalfPixelSymmetric = "half_pixel_symmetric",
        PytorchHalfPixel = "pytorch_half_pixel",
        AlignCorners = "align_corners",
        Asymmetric = "asymmetric",
        TfHalfPixelForNn = "tf_half_pixel_for_nn",
        TfCropAndResize = "tf_crop_and_resize",
    }
    /// How a nearest resize rounds.
    NearestMode {
        RoundPreferFloor = "round_prefer_floor",
        RoundPreferCeil = "round_prefer_ceil",
        Floor = "floor",
        Ceil = "ceil",
        Legacy = "legacy",
    }
    /// Whether a resize by sizes keeps the input's proportions.
    AspectPolicy {
        Stretch = "stretch",
        NotLarger = "not_larger",
        NotSmaller = "not_smaller",
    }
    /// Whose answer to give, where frameworks and libraries disagree.
    Convention {
        Frameworks = "frameworks",
        Onnx = "onnx",
        Pillow = "pillow",
        Opencv = "opencv",
        Pillow12 = "pillow12",
        Pytorch = "pytorch",
    }
    /// Padding that follows from the input's shape.
    AutoPad {
        NotSet = "NOTSET",
        SameUpper = "SAME_UPPER",
        SameLower = "SAME_LOWER",
        Valid = "VALID",
    }
    /// How RoiAlign folds the samples of a bin.
    RoiMode {
        Avg = "avg",
        Max = "max",
    }
    /// Whether RoiAlign shifts its boxes by half a pixel.
    RoiCoordinateMode {
        HalfPixel = "half_pixel",
        OutputHalfPixel = "output_half_pixel",
    }
    /// GridSample's filter.
    GridMode {
        Linear = "linear",
        Nearest = "nearest",
        Cubic = "cubic",
    }
    /// What GridSample finds outside its input.
    PaddingMode {
        Zeros = "zeros",
        Border = "border",
        Reflection = "reflection",
    }
    /// The standard by which a frame's colours became Y, U and V.
    YuvMatrix {
        Bt601 = "bt601",
        Bt709 = "bt709",
        Bt2020 = "bt2020",
    }
    /// Whether black and white are 16 and 235 of a frame's 8 bits, or 0 and 255.
    YuvRange {
        Limited = "limited",
        Full = "full",
    }
    /// Whether a chroma sample lies on the first of its two luma samples, or between them.
    ChromaLocation {
        Left = "left",
        Center = "center",
    }
    /// An instruction set.
    Target {
        Avx512Vbmi = "avx512vbmi",
        Avx512 = "avx512",
        Avx2 = "avx2",
        Sse4 = "sse4",
        Neon = "neon",
        Wasm = "wasm",
        Scalar = "scalar",
    }
}
