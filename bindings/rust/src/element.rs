use crate::sys;

/// A type that a tensor can hold: the integers, `f32`, `f64` and `bool`, and with the feature `half`
/// that crate's `f16` and `bf16`.
pub trait Element: Copy + Send + Sync + Typed {}

/// No other crate can name this, so none can claim a type that has another size.
pub trait Typed {
    const TYPE: i32;
}

macro_rules! elements {
    ($($type:ty => $code:ident,)*) => {$(
        impl Element for $type {}
        impl Typed for $type {
            const TYPE: i32 = sys::$code;
        }
    )*};
}

elements! {
    f32 => RESPOOL_FLOAT32,
    f64 => RESPOOL_FLOAT64,
    u8 => RESPOOL_UINT8,
    i8 => RESPOOL_INT8,
    u16 => RESPOOL_UINT16,
    i16 => RESPOOL_INT16,
    u32 => RESPOOL_UINT32,
    i32 => RESPOOL_INT32,
    u64 => RESPOOL_UINT64,
    i64 => RESPOOL_INT64,
    bool => RESPOOL_BOOLEAN,
}

#[cfg(feature = "half")]
elements! {
    half::f16 => RESPOOL_FLOAT16,
    half::bf16 => RESPOOL_BFLOAT16,
}
