//! Frames to tensors, and scores to labels. The expected values were worked out from the definitions.

use respool::*;

/// Two classes that cross.
const SCORES: [f32; 4] = [1., 0., 0., 1.];

fn doubling() -> Resize {
    Resize::to_sizes(&[4]).axes(&[1]).mode(ResizeMode::Linear).channel_axis(0)
}

/// Runs in one call and by tasks, which must agree.
fn result<X: Element, Y: Element + Default + PartialEq + std::fmt::Debug>(
    op: &impl Operator,
    layouts: &Layouts,
    length: usize,
    input: &[X],
    chroma: Option<[&[X]; 2]>,
) -> Result<Vec<Y>> {
    let (mut whole, mut by_tasks) = (vec![Y::default(); length], vec![Y::default(); length]);
    let buffers = |output| match chroma {
        Some([u, v]) => Buffers::new(input, output).chroma(u, v),
        None => Buffers::new(input, output),
    };
    let plan = Plan::new(op, layouts)?;
    plan.run(buffers(&mut whole[..]))?;
    let mut scratch = vec![0; plan.scratch_size()];
    for task in plan.tasks(buffers(&mut by_tasks[..]))? {
        task.run(&mut scratch)?;
    }
    assert_eq!(whole, by_tasks);
    Ok(whole)
}

fn from_scores<Y: Element + Default + PartialEq + std::fmt::Debug>(op: Resize) -> Result<Vec<Y>> {
    let output = Layout::dense(&op.output_shape(&[2, 2])?);
    let length = output.span();
    result(&op, &Layouts::new(Layout::dense(&[2, 2]), output), length, &SCORES, None)
}

/// A frame of one row, whose chroma planes are dense.
fn from_row<X: Element>(op: ResizeYuv, y: &[X], u: &[X], v: &[X]) -> Result<Vec<u8>> {
    let row = |plane: &[X]| Layout::dense(&[1, plane.len()]);
    let output = Layout::dense(&op.output_shape(&[1, y.len()])?);
    let length = output.span();
    result(&op, &Layouts::new(row(y), output).chroma(row(u), row(v)), length, y, Some([u, v]))
}

fn jpeg() -> ResizeYuv {
    ResizeYuv::new(YuvMatrix::Bt601, YuvRange::Full)
}

fn assert_refused<T: std::fmt::Debug>(result: Result<T>, cause: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(cause), "{message}");
}

#[test]
fn scores_become_labels() {
    assert_eq!(from_scores::<i64>(doubling().argmax(true)).unwrap(), [0, 0, 1, 1]);
    assert_eq!(from_scores::<u8>(doubling().argmax(true)).unwrap(), [0, 0, 1, 1]);
    assert_refused(from_scores::<f32>(doubling().argmax(true)), "integer type");
}

#[test]
fn scores_become_masks() {
    let masks = from_scores::<bool>(doubling().threshold(0.5)).unwrap();
    assert_eq!(masks, [true, true, false, false, false, false, true, true]);
    // A `bool` must never hold another byte than 0 or 1.
    let outside = doubling().threshold(0.5).crop(&[4, 5]).extrapolation_values(&[7., -7.]);
    assert_eq!(
        from_scores::<bool>(outside).unwrap().into_iter().map(u8::from).collect::<Vec<_>>(),
        [1, 0]
    );
}

#[test]
fn each_channel_has_its_extrapolation_value() {
    let op = doubling().crop(&[-1, 1]).extrapolation_values(&[7., 9.]);
    assert_eq!(from_scores::<f32>(op).unwrap(), [7., 1., 9., 0.]);
    let op = jpeg().crop(&[0, 0, 1, 2]).extrapolation_values(&[1., 2., 3.]);
    assert_eq!(from_row(op, &[50u8], &[128], &[128]).unwrap(), [50, 1, 50, 2, 50, 3]);
}

#[test]
fn frame_attributes() {
    let red = |matrix| from_row(ResizeYuv::new(matrix, YuvRange::Limited), &[81u8], &[90], &[240]);
    assert_eq!(red(YuvMatrix::Bt601).unwrap(), [254, 0, 0]);
    assert_eq!(red(YuvMatrix::Bt709).unwrap(), [255, 24, 0]);
    assert_eq!(from_row(jpeg().bits(10), &[341u16], &[512], &[512]).unwrap(), [85; 3]);

    let mean = jpeg().sizes(&[1, 1]).mode(ResizeMode::Area).channel_scale(&[1., 2., 3.]);
    assert_eq!(from_row(mean, &[10u8, 30], &[128], &[128]).unwrap(), [20, 40, 60]);

    // Blue rises by 1.772 for each level of U.
    let blue = |op: ResizeYuv| {
        from_row(op.mode(ResizeMode::Linear), &[0u8; 4], &[128, 164], &[128; 2]).unwrap()
    };
    assert_eq!(blue(jpeg())[8..], [0, 32, 64, 64]);
    assert_eq!(blue(jpeg().chroma_location(ChromaLocation::Center))[8..], [0, 16, 48, 64]);
}

#[test]
fn nv12_becomes_bgr_pixels() {
    let (y, uv) = ([81u8; 8], [90u8, 240, 128, 128]);
    let op = ResizeYuv::new(YuvMatrix::Bt709, YuvRange::Limited);
    let chroma = Layout::strided(&[1, 2], &[4, 2]);
    let layouts = Layouts::new(Layout::dense(&[2, 4]), Layout::strided(&[3, 2, 4], &[-1, 12, 3]))
        .chroma(chroma.clone(), chroma);
    let bgr = |chroma| result::<u8, u8>(&op, &layouts, 24, &y, chroma);
    let row = [0, 24, 255, 0, 24, 255, 76, 76, 76, 76, 76, 76];
    assert_eq!(bgr(Some([&uv, &uv[1..]])).unwrap(), row.repeat(2));
    assert_refused(bgr(Some([&uv, &uv[2..]])), "v has 2 elements");
    assert_refused(bgr(Some([&uv[2..], &uv])), "u has 2 elements");
    assert_refused(bgr(None), "u is null");
}

#[test]
fn planes_must_fit_the_frame_and_the_plan() {
    assert_eq!(jpeg().output_shape(&[4, 6]).unwrap(), [3, 4, 6]);
    assert_refused(jpeg().output_shape(&[1, 3, 4, 6]), "y shape");
    assert_refused(from_row(jpeg(), &[0u8; 5], &[0; 2], &[0; 3]), "u shape");
    let layouts = Layouts::new(Layout::dense(&[2, 2]), Layout::dense(&[2, 4]));
    let unplanned = result::<f32, f32>(&doubling(), &layouts, 8, &SCORES, Some([&SCORES; 2]));
    assert_refused(unplanned, "no layout");
}
