//! Links an installed respool, or with the feature `source` builds one.

#[cfg(not(feature = "source"))]
fn main() {
    let mut installed = pkg_config::Config::new();
    if let Err(error) = installed.atleast_version("0.1").probe("respool") {
        panic!("Install respool, or turn on this crate's feature `source`.\n{error}");
    }
}

#[cfg(feature = "source")]
fn main() {
    use std::env::var;

    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let mut build = cmake::Config::new(&root);
    // Unoptimised kernels would be of no use even to a debug build.
    build
        .profile("Release")
        .define("BUILD_SHARED_LIBS", "OFF")
        .define("CMAKE_INSTALL_LIBDIR", "lib")
        .define("RESPOOL_HIGHWAY_HEADERS_ONLY", "ON")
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
    for folder in ["bindings/c", "dispatch", "include", "kernels", "tables"] {
        println!("cargo:rerun-if-changed={}", root.join(folder).display());
    }
    println!("cargo:rustc-link-search={}", prefix.join("lib").display());
    println!("cargo:rustc-link-lib=static=respool");
    if var("CARGO_CFG_TARGET_VENDOR").as_deref() == Ok("apple") {
        println!("cargo:rustc-link-lib=c++");
    } else if var("CARGO_CFG_TARGET_ENV").as_deref() != Ok("msvc") {
        println!("cargo:rustc-link-lib=stdc++");
    }
}
