//! RoiAlign and GridSample. The expected values were worked out from the definitions.

use respool::*;

const SHAPE: [usize; 4] = [1, 1, 1, 4];
const ROW: [f32; 4] = [10., 20., 30., 40.];

fn layouts<C: Element>(op: &impl Operator, coordinates: &[usize]) -> Layouts {
    let output = Layout::dense(&op.sampled_shape(&SHAPE, coordinates).unwrap());
    Layouts::new(Layout::dense(&SHAPE), output).coordinates::<C>(Layout::dense(coordinates))
}

fn pooled(op: RoiAlign, roi: [f32; 4], image: i64) -> Result<[f32; 2]> {
    let layouts = layouts::<f32>(&op, &[1, 4]).indices(Layout::dense(&[1]));
    let mut y = [0.; 2];
    run(&op, &layouts, Buffers::new(&ROW, &mut y).coordinates(&roi).batch_indices(&[image]))?;
    Ok(y)
}

fn sampled(op: GridSample, x: f64) -> f32 {
    let plan = Plan::new(&op, &layouts::<f64>(&op, &[1, 1, 1, 2])).unwrap();
    let (grid, mut y, mut scratch) = ([x, 0.], [0.], vec![0; plan.scratch_size()]);
    plan.run_inline(Buffers::new(&ROW, &mut y).coordinates(&grid), &mut scratch).unwrap();
    let inline = std::mem::take(&mut y);
    for task in plan.tasks(Buffers::new(&ROW, &mut y).coordinates(&grid)).unwrap() {
        task.run(&mut scratch).unwrap();
    }
    assert_eq!(y, inline);
    y[0]
}

#[test]
fn roi_align_attributes() {
    let (op, whole) = (|| RoiAlign::new(1, 2), [0., 0., 4., 1.]);
    assert_eq!(pooled(op(), whole, 0).unwrap(), [15., 35.]);
    assert_eq!(pooled(op().mode(RoiMode::Max), whole, 0).unwrap(), [20., 40.]);
    assert_eq!(pooled(op().mode(RoiMode::Max).sampling_ratio(1), whole, 0).unwrap(), [10., 20.]);
    assert_eq!(pooled(op().spatial_scale(0.5), whole, 0).unwrap(), [10., 20.]);
    let unshifted = op().coordinate_transformation_mode(RoiCoordinateMode::OutputHalfPixel);
    assert_eq!(pooled(unshifted, whole, 0).unwrap(), [20., 37.5]);
    assert!(pooled(op(), whole, 1).unwrap_err().to_string().contains("batch_indices"));
}

#[test]
fn grid_sample_attributes() {
    let linear = || GridSample::new(GridMode::Linear);
    assert_eq!(sampled(linear(), -1.), 5.);
    assert_eq!(sampled(linear().align_corners(true), -1.), 10.);
    assert_eq!(sampled(linear().padding_mode(PaddingMode::Reflection), -1.75), 20.);
    assert_eq!(sampled(GridSample::new(GridMode::Nearest), 0.1), 30.);
}

#[test]
fn coordinates_must_fit_their_layout() {
    let op = GridSample::new(GridMode::Linear);
    let plan = Plan::new(&op, &layouts::<f64>(&op, &[1, 1, 1, 2])).unwrap();
    let refusal = |buffers| plan.run(buffers).unwrap_err().to_string();
    let [mut a, mut b, mut c] = [[0f32]; 3];
    assert!(refusal(Buffers::new(&ROW, &mut a).coordinates(&[0f32; 4])).contains("element type"));
    assert!(refusal(Buffers::new(&ROW, &mut b).coordinates(&[0f64])).contains("spans 2"));
    assert!(refusal(Buffers::new(&ROW, &mut c)).contains("grid is null"));
}
