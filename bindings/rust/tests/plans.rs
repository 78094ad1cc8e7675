//! Layouts, plans, tasks and errors.

use respool::*;

fn doubling(input: Layout) -> Result<Plan<u8>> {
    let op = Resize::by_scales(&[2.0]).axes(&[-1]);
    let output = Layout::dense(&op.output_shape(input.shape())?);
    Plan::new(&op, &Layouts::new(input, output))
}

#[track_caller]
fn assert_refused<T>(result: Result<T>, kind: ErrorKind, words: &str) {
    let error = result.err().expect("the call should fail");
    assert_eq!(error.kind(), kind, "{error}");
    assert!(error.to_string().contains(words), "{error}");
}

#[test]
fn layouts_know_their_strides_and_spans() {
    assert_eq!(Layout::dense(&[2, 3, 4]).strides(), [12, 4, 1]);
    assert_eq!(Layout::channels_last(&[2, 3, 4, 5]).strides(), [60, 1, 15, 3]);
    assert_eq!(Layout::channels_last(&[7]).strides(), [1]);
    assert_eq!(Layout::strided(&[2, 3], &[-10, 2]).span(), 15);
    assert_eq!(Layout::dense(&[2, 0]).span(), 0);
    assert_eq!(Layout::dense(&[usize::MAX, 2, 2]).span(), usize::MAX);
}

#[test]
fn a_negative_stride_counts_from_the_far_end() {
    let mut y = [0; 6];
    let plan = doubling(Layout::strided(&[3], &[-2])).unwrap();
    plan.run(Buffers::new(&[1, 0, 2, 0, 3], &mut y)).unwrap();
    assert_eq!(y, [3, 3, 2, 2, 1, 1]);
}

#[test]
fn an_empty_tensor_takes_empty_slices() {
    let plan = doubling(Layout::strided(&[0, 3], &[3, -1])).unwrap();
    assert_eq!(plan.run(Buffers::new(&[], &mut [])), Ok(()));
}

#[test]
fn tasks_run_on_a_hosts_threads() {
    let plan = doubling(Layout::dense(&[1000, 1000])).unwrap();
    let x: Vec<u8> = (0..1_000_000).map(|i| (i % 251) as u8).collect();
    let mut y = vec![0; 2 * x.len()];
    assert!(plan.task_count() > 1);
    let tasks = std::sync::Mutex::new(plan.tasks(Buffers::new(&x, &mut y)).unwrap());
    let next = || tasks.lock().unwrap().next();
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| {
                let mut scratch = vec![0; plan.scratch_size()];
                while let Some(task) = next() {
                    task.run(&mut scratch).unwrap();
                }
            });
        }
    });
    drop(tasks);
    assert!(y.iter().enumerate().all(|(i, &value)| value == x[i / 2]));
}

#[test]
fn a_plan_moves_to_another_thread() {
    let plan = doubling(Layout::dense(&[2])).unwrap();
    let worker = std::thread::spawn(move || {
        let (mut y, mut scratch) = ([0; 4], vec![0; plan.scratch_size()]);
        plan.run_inline(Buffers::new(&[5, 6], &mut y), &mut scratch).map(|()| y)
    });
    assert_eq!(worker.join().unwrap(), Ok([5, 5, 6, 6]));
}

#[test]
fn each_target_can_be_chosen() {
    assert_eq!(targets().last(), Some(&Target::Scalar));
    assert_eq!(version(), env!("CARGO_PKG_VERSION"));
    let layouts = Layouts::new(Layout::dense(&[1, 4, 100]), Layout::dense(&[1, 4, 1]));
    let plan_for = |target| {
        let execution = Execution::default().target(target).threads(1);
        Plan::<f32>::with_execution(&GlobalMaxPool::default(), &layouts, execution)
    };
    for target in targets() {
        let plan = plan_for(target).unwrap();
        assert_eq!(plan.target(), Some(target));
        assert_eq!(plan.is_vectorized(), target != Target::Scalar);
        assert!(plan.description().contains(&target.to_string()));
    }
    let missing = if cfg!(target_arch = "x86_64") { Target::Neon } else { Target::Avx2 };
    assert_refused(plan_for(missing), ErrorKind::Unsupported, &missing.to_string());
}

#[test]
fn short_slices_are_refused_and_nothing_is_written() {
    let plan = doubling(Layout::dense(&[2])).unwrap();
    let mut y = [9; 4];
    assert_refused(plan.run(Buffers::new(&[1], &mut y)), ErrorKind::InvalidArgument, "input has 1");
    let short = Buffers::new(&[1, 2], &mut y[..3]);
    assert_refused(plan.tasks(short), ErrorKind::InvalidArgument, "output has 3");
    let stray = Buffers::new(&[1, 2], &mut y).unpool_indices(&[0]);
    assert_refused(plan.run(stray), ErrorKind::InvalidArgument, "indices");
    assert_eq!(y, [9; 4]);
}

#[test]
fn indices_that_were_planned_must_be_given_whole() {
    let two = Layout::dense(&[1, 1, 2]);
    let layouts = Layouts::new(Layout::dense(&[1, 1, 3]), two.clone()).indices(two);
    let plan = Plan::<u8>::new(&MaxPool::new(&[2]), &layouts).unwrap();
    let (x, mut y, mut at) = ([1, 2, 3], [0; 2], [0; 1]);
    assert_refused(plan.run(Buffers::new(&x, &mut y)), ErrorKind::InvalidArgument, "indices");
    let short = Buffers::new(&x, &mut y).indices(&mut at);
    assert_refused(plan.run(short), ErrorKind::InvalidArgument, "indices has 1");
}

#[test]
fn bad_attributes_and_layouts_are_named() {
    let stopped = MaxPool::new(&[2]).strides(&[0]).output_shape(&[1, 1, 4]);
    assert_refused(stopped, ErrorKind::InvalidArgument, "strides is [0]");
    let huge = Resize::to_sizes(&[u64::MAX]).output_shape(&[4]);
    assert_refused(huge, ErrorKind::Unsupported, "sizes");
    assert_refused(doubling(Layout::strided(&[2, 2], &[])), ErrorKind::InvalidArgument, "strides");
    assert_refused("bilinear".parse::<ResizeMode>(), ErrorKind::InvalidArgument, "bilinear");
}
