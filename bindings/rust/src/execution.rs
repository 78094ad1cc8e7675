use crate::{sys, Target};

/// How a plan runs.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct Execution {
    threads: usize,
    target: Option<Target>,
}

impl Execution {
    /// The most threads that [`Plan::run`](crate::Plan::run) uses. The default, 0, is all of them,
    /// capped by `RESPOOL_THREADS` or else `OMP_NUM_THREADS`.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// One of [`targets`]. The default is `RESPOOL_TARGET` if that is set, and else the best.
    pub fn target(self, target: Target) -> Self {
        Self { target: Some(target), ..self }
    }

    pub(crate) fn in_c(self) -> sys::respool_execution {
        sys::respool_execution {
            struct_size: std::mem::size_of::<sys::respool_execution>(),
            threads: self.threads.try_into().unwrap_or(i32::MAX),
            target: self.target.map_or(std::ptr::null(), |target| target.in_c().as_ptr()),
        }
    }
}

/// The targets that this build can run on this CPU, best first.
pub fn targets() -> Vec<Target> {
    (0..)
        // SAFETY: any index is allowed.
        .map(|index| unsafe { sys::respool_target(index) })
        .take_while(|name| !name.is_null())
        // SAFETY: the names are static.
        .filter_map(|name| unsafe { sys::to_str(name) }.parse().ok())
        .collect()
}

/// The version of the library that is linked.
pub fn version() -> &'static str {
    // SAFETY: it returns a static string.
    unsafe { sys::to_str(sys::respool_version()) }
}
