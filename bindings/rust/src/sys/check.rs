//! Writes the declarations as C++ assertions, and compiles them after the header.

use std::ffi::{c_char, c_void};
use std::fmt::Display;
use std::io::Write;
use std::process::{Command, Stdio};

/// A type with a name in C.
pub trait Spelled {
    fn in_c() -> String;
}

macro_rules! spell {
    ($($type:ty => $name:expr),*) => {$(
        impl $crate::sys::check::Spelled for $type {
            fn in_c() -> String {
                $name.into()
            }
        }
    )*};
}
pub(crate) use spell;

spell!(() => "void", c_void => "void", c_char => "char", [c_char; 256] => "char[256]");
spell!(i32 => "int32_t", i64 => "int64_t", usize => "size_t", f32 => "float", f64 => "double");
spell!(super::respool_plan => "respool_plan", [*const c_void; 6] => "void const*[6]");

impl<T: Spelled> Spelled for *const T {
    fn in_c() -> String {
        format!("{} const*", T::in_c())
    }
}

impl<T: Spelled> Spelled for *mut T {
    fn in_c() -> String {
        format!("{}*", T::in_c())
    }
}

pub fn equal(expression: &str, value: impl Display) -> String {
    format!("static_assert({expression} == {value});")
}

pub fn size<T: Spelled>() -> String {
    equal(&format!("sizeof({})", T::in_c()), std::mem::size_of::<T>())
}

fn has_type(expression: &str, spelled: &str) -> String {
    format!("static_assert(std::is_same_v<decltype({expression}), {spelled}>);")
}

pub fn field<Owner: Spelled, T: Spelled>(name: &str, offset: usize) -> String {
    let (owner, name) = (Owner::in_c(), name.trim_start_matches("r#"));
    equal(&format!("offsetof({owner}, {name})"), offset)
        + &has_type(&format!("{owner}::{name}"), &T::in_c())
}

pub fn function<Result: Spelled>(name: &str, arguments: &[String]) -> String {
    has_type(name, &format!("{}({})", Result::in_c(), arguments.join(", ")))
}

pub fn compiles(assertions: &[String]) -> bool {
    let mut compiler = Command::new("c++")
        .args(["-std=c++17", "-fsyntax-only", "-xc++", "-"])
        .args(["-I", concat!(env!("CARGO_MANIFEST_DIR"), "/include")])
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    let includes = "#include <respool/respool.h>\n#include <type_traits>";
    let mut source = compiler.stdin.take().unwrap();
    writeln!(source, "{includes}\n{}", assertions.join("\n")).unwrap();
    drop(source);
    compiler.wait().unwrap().success()
}
