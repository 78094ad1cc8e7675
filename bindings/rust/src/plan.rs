use std::fmt;
use std::marker::PhantomData;
use std::ptr;

use crate::buffers::Extents;
use crate::error::checked;
use crate::{sys, Buffers, Element, Execution, Layouts, Operator, Result, Target};

/// Plans, then runs.
pub fn run<X: Element, Y: Element>(
    op: &(impl Operator + ?Sized),
    layouts: &Layouts,
    buffers: Buffers<'_, X, Y>,
) -> Result<()> {
    Plan::new(op, layouts)?.run(buffers)
}

/// An operator bound to layouts and a target, from elements `X` to elements `Y`. It is immutable, and
/// serves any number of concurrent runs.
pub struct Plan<X, Y = X> {
    raw: *mut sys::respool_plan,
    extents: Extents,
    elements: PhantomData<fn(X) -> Y>,
}

// SAFETY: a plan belongs to no thread.
unsafe impl<X, Y> Send for Plan<X, Y> {}
// SAFETY: nothing changes a plan once it is made.
unsafe impl<X, Y> Sync for Plan<X, Y> {}

impl<X: Element, Y: Element> Plan<X, Y> {
    /// Plans for the best target and all threads.
    pub fn new(op: &(impl Operator + ?Sized), layouts: &Layouts) -> Result<Self> {
        Self::with_execution(op, layouts, Execution::default())
    }

    /// Plans for a chosen target or number of threads.
    pub fn with_execution(
        op: &(impl Operator + ?Sized),
        layouts: &Layouts,
        execution: Execution,
    ) -> Result<Self> {
        let extents = Extents::of(layouts)?;
        let Extents { input, output, indices, coordinates, chroma } = &extents;
        let coordinates = coordinates.as_ref().map(|(at, r#type)| at.in_c(*r#type));
        let indices = indices.as_ref().map(|at| at.in_c(sys::RESPOOL_INT64));
        let [u, v] = [0, 1].map(|plane| chroma.as_ref().map(|at| at[plane].in_c(X::TYPE)));
        let layouts = sys::respool_layouts {
            input: input.in_c(X::TYPE),
            output: output.in_c(Y::TYPE),
            indices: sys::address(&indices),
            coordinates: sys::address(&coordinates),
            u: sys::address(&u),
            v: sys::address(&v),
            ..Default::default()
        };
        let (op, execution) = (op.attributes().in_c(), execution.in_c());
        let mut raw = ptr::null_mut();
        // SAFETY: all that these point to outlives the call, and the library keeps none of it.
        checked(|error| unsafe {
            sys::respool_plan_create(&op, &layouts, &execution, &mut raw, error)
        })?;
        Ok(Self { raw, extents, elements: PhantomData })
    }

    /// Runs on respool's threads, if it was built with them, and allocates the scratch.
    pub fn run(&self, buffers: Buffers<'_, X, Y>) -> Result<()> {
        let buffers = buffers.locate(&self.extents)?;
        // SAFETY: each slice holds its layout, and stays borrowed through the call.
        checked(|error| unsafe { sys::respool_plan_run(self.raw, &buffers, error) })
    }

    /// Runs on this thread, and allocates nothing. `scratch` has [`Plan::scratch_size`] bytes.
    pub fn run_inline(&self, buffers: Buffers<'_, X, Y>, scratch: &mut [u8]) -> Result<()> {
        let buffers = buffers.locate(&self.extents)?;
        let (size, scratch) = (scratch.len(), scratch.as_mut_ptr().cast());
        // SAFETY: as in `run`, and the library checks the size of the scratch.
        checked(|error| unsafe {
            sys::respool_plan_run_inline(self.raw, &buffers, scratch, size, error)
        })
    }

    /// Splits a run for a host's own threads. The output is whole once every task has run.
    pub fn tasks<'a>(
        &'a self,
        buffers: Buffers<'a, X, Y>,
    ) -> Result<impl ExactSizeIterator<Item = Task<'a>> + Send + 'a> {
        let run =
            Run { plan: self.raw, buffers: buffers.locate(&self.extents)?, borrows: PhantomData };
        Ok((0..self.task_count()).map(move |number| Task { run, number }))
    }
}

impl<X, Y> Plan<X, Y> {
    /// How many tasks a run splits into.
    pub fn task_count(&self) -> usize {
        // SAFETY: the plan is alive.
        unsafe { sys::respool_plan_task_count(self.raw) }
    }

    /// The bytes of scratch that each worker needs, with any alignment and contents.
    pub fn scratch_size(&self) -> usize {
        // SAFETY: the plan is alive.
        unsafe { sys::respool_plan_scratch_size(self.raw) }
    }

    /// The target that it chose, or `None` if that is newer than this crate.
    pub fn target(&self) -> Option<Target> {
        // SAFETY: the string lives as long as the plan.
        unsafe { sys::to_str(sys::respool_plan_target(self.raw)) }.parse().ok()
    }

    /// Whether every pass over the data uses the target's vector kernels.
    pub fn is_vectorized(&self) -> bool {
        // SAFETY: the plan is alive.
        unsafe { sys::respool_plan_vectorized(self.raw) != 0 }
    }

    /// One line for people: the target, why it was chosen, and the passes.
    pub fn description(&self) -> &str {
        // SAFETY: the string lives as long as the plan.
        unsafe { sys::to_str(sys::respool_plan_description(self.raw)) }
    }
}

impl<X, Y> fmt::Debug for Plan<X, Y> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Plan").field(&self.description()).finish()
    }
}

impl<X, Y> Drop for Plan<X, Y> {
    fn drop(&mut self) {
        // SAFETY: nothing borrows the plan any more.
        unsafe { sys::respool_plan_destroy(self.raw) }
    }
}

/// What the tasks of one run share.
#[derive(Clone, Copy)]
struct Run<'a> {
    plan: *const sys::respool_plan,
    buffers: sys::respool_buffers,
    borrows: PhantomData<&'a mut ()>,
}

// SAFETY: the plan and the elements are Sync, tasks write apart, and each can be run only once.
unsafe impl Send for Run<'_> {}

/// A part of a run. Any thread may take any task, in any order.
#[must_use = "the output is not whole until every task has run"]
pub struct Task<'a> {
    run: Run<'a>,
    number: usize,
}

impl Task<'_> {
    /// Runs on this thread, and allocates nothing. `scratch` has [`Plan::scratch_size`] bytes.
    pub fn run(self, scratch: &mut [u8]) -> Result<()> {
        let Run { plan, buffers, .. } = self.run;
        let (size, scratch) = (scratch.len(), scratch.as_mut_ptr().cast());
        // SAFETY: the plan and the slices stay borrowed for as long as any task lives.
        checked(|error| unsafe {
            sys::respool_plan_run_task(plan, self.number, &buffers, scratch, size, error)
        })
    }
}
