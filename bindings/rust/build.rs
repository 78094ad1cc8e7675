//! Links an installed respool, or with the feature `source` builds one.

#[cfg(not(feature = "source"))]
fn main() {
    let mut installed = pkg_config::Config::new();
    if let Err(error) = installed.atleast_version(env!("CARGO_PKG_VERSION")).probe("respool") {
        panic!("Install respool, or turn on this crate's feature `source`.\n{error}");
    }
}

/// All that the library is built from.
#[cfg(feature = "source")]
const SOURCES: [&str; 8] = [
    "CMakeLists.txt",
    "bindings/attributes.hpp",
    "bindings/c",
    "cmake",
    "dispatch",
    "include",
    "kernels",
    "tables",
];

#[cfg(feature = "source")]
fn main() {
    use std::env::var;

    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut build = cmake::Config::new(root);
    // Unoptimised kernels would be of no use even to a debug build.
    build
        .profile("Release")
        .define("BUILD_SHARED_LIBS", "OFF")
        .define("CMAKE_INSTALL_LIBDIR", "lib")
        .define("RESPOOL_WITH_TBB", "OFF");
    for option in var("CMAKE_ARGS").unwrap_or_default().split_whitespace() {
        let (name, value) = option
            .strip_prefix("-D")
            .and_then(|setting| setting.split_once('='))
            .unwrap_or_else(|| panic!("CMAKE_ARGS has {option}, which is not -DNAME=VALUE."));
        build.define(name, value);
    }
    let prefix = build.build();

    println!("cargo:rerun-if-env-changed=CMAKE_ARGS");
    for source in SOURCES {
        println!("cargo:rerun-if-changed={source}");
    }

    // CMake has asked the compiler which C++ runtime it uses, and lists it after the library.
    let lib = prefix.join("lib");
    let package = std::fs::read_to_string(lib.join("pkgconfig/respool.pc")).unwrap();
    let (_, runtime) = package.split_once("-lrespool").unwrap();
    println!("cargo:rustc-link-search={}", lib.display());
    println!("cargo:rustc-link-lib=static=respool");
    for library in runtime.split_whitespace().filter_map(|flag| flag.strip_prefix("-l")) {
        println!("cargo:rustc-link-lib={library}");
    }
}
