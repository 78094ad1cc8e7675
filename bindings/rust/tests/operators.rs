//! Each attribute reaches the library. The expected values were worked out from the definitions.

use respool::*;

fn apply<X: Element, Y: Element + Default>(op: &dyn Operator, shape: &[usize], x: &[X]) -> Vec<Y> {
    let output = Layout::dense(&op.output_shape(shape).unwrap());
    let mut y = vec![Y::default(); output.span()];
    run(op, &Layouts::new(Layout::dense(shape), output), Buffers::new(x, &mut y)).unwrap();
    y
}

/// On one row of one channel.
#[track_caller]
fn check(op: impl Operator, x: &[f32], expected: &[f32]) {
    let y: Vec<f32> = apply(&op, &[1, 1, x.len()], x);
    let close = std::iter::zip(&y, expected).all(|(a, b)| (a - b).abs() < 1e-3);
    assert!(close && y.len() == expected.len(), "{y:?} is not {expected:?}");
}

fn to(length: usize) -> Resize {
    Resize::to_sizes(&[length]).axes(&[-1])
}

fn linear(length: usize) -> Resize {
    to(length).mode(ResizeMode::Linear)
}

#[test]
fn resize_lengths() {
    check(Resize::by_scales(&[1.0, 1.0, 2.0]), &[1., 2.], &[1., 1., 2., 2.]);
    check(Resize::by_fractions(&[[3, 2]]).axes(&[2]), &[1., 2.], &[1., 1., 2.]);
    check(Resize::by_scales(&[1.0, 1.0, 2.0]).inferred_shape(&[1, 1, 3]), &[1., 2.], &[1., 1., 2.]);
    let fitted = Resize::to_sizes(&[4, 4]).keep_aspect_ratio_policy(AspectPolicy::NotLarger);
    assert_eq!(fitted.output_shape(&[10, 20]).unwrap(), [2, 4]);
}

#[test]
fn resize_filters() {
    check(to(1).nearest_mode(NearestMode::Ceil), &[1., 2.], &[2.]);
    check(linear(4), &[0., 40.], &[0., 10., 30., 40.]);
    check(
        linear(3).coordinate_transformation_mode(CoordinateMode::AlignCorners),
        &[0., 4.],
        &[0., 2., 4.],
    );
    check(linear(2).antialias(true), &[0., 0., 8., 0.], &[1., 3.]);
    check(to(1).mode(ResizeMode::Cubic).cubic_coeff_a(-0.5), &[16., 0., 0., 0.], &[-1.]);
    check(to(2).mode(ResizeMode::Area), &[0., 90., 0.], &[30., 30.]);
    let lanczos = to(4).mode(ResizeMode::Lanczos).antialias(true).exclude_outside(true);
    let x = [0., 0., 0., 100., 100., 0., 0., 0.];
    check(lanczos.clone(), &x, &[-10.6337, 57.5238, 57.5238, -10.6337]);
    let error = lanczos.lanczos_radius(9).output_shape(&[8]).unwrap_err();
    assert!(error.to_string().contains("lanczos_radius is 9"));
}

#[test]
fn resize_regions() {
    check(linear(4).crop(&[-1, 3]).extrapolation_value(114.0), &[0., 40.], &[114., 0., 10., 30.]);
    check(linear(2).source_box(&[0.5, 2.5]), &[0., 2., 4., 6.], &[1., 3.]);
    let roi = linear(2).coordinate_transformation_mode(CoordinateMode::TfCropAndResize);
    check(roi.roi(&[1.0, 0.5]), &[0., 8.], &[8., 4.]);
}

#[test]
fn preprocessing() {
    let op = Resize::to_sizes(&[1, 4]).mode(ResizeMode::Linear).convention(Convention::Opencv);
    assert_eq!(apply::<u8, u8>(&op, &[1, 2], &[0, 2]), [0, 1, 2, 2]);
    let op = to(2).channel_scale(&[0.5, 2.0]).channel_bias(&[1.0]).channel_axis(0);
    assert_eq!(apply::<u8, f32>(&op, &[2, 1], &[10, 20]), [6., 6., 41., 41.]);
}

#[test]
fn a_list_of_scales_never_falls_on_a_resized_axis() {
    let op = to(2).channel_scale(&[0.5, 2.0]);
    let layouts = Layouts::new(Layout::dense(&[2, 1]), Layout::dense(&[2, 2]));
    let error = Plan::<u8, f32>::new(&op, &layouts).unwrap_err();
    assert!(error.to_string().contains("channel_axis"), "{error}");
}

/// A linear resize of a picture of height, width and channels, as a library does it.
fn picture(convention: Convention, sizes: &[usize]) -> Resize {
    Resize::to_sizes(sizes).axes(&[0, 1]).mode(ResizeMode::Linear).convention(convention)
}

#[test]
fn alpha_is_true_false_or_not_given() {
    let (op, shape, x) = (picture(Convention::Pillow, &[1, 1]), [1, 2, 2], [200, 255, 100, 51]);
    assert_eq!(apply::<u8, u8>(&op.clone().alpha(true), &shape, &x), [183, 153]);
    assert_eq!(apply::<u8, u8>(&op.clone().alpha(false), &shape, &x), [150, 153]);
    let layouts = Layouts::new(Layout::dense(&shape), Layout::dense(&[1, 1, 2]));
    assert!(Plan::<u8>::new(&op, &layouts).unwrap_err().to_string().contains("alpha"));
}

#[test]
fn pillow12_folds_the_width_first() {
    let (shape, x) = ([4, 2, 1], [6, 5, 5, 9, 2, 8, 6, 0]);
    assert_eq!(apply::<u8, u8>(&picture(Convention::Pillow, &[1, 1]), &shape, &x), [6]);
    assert_eq!(apply::<u8, u8>(&picture(Convention::Pillow12, &[1, 1]), &shape, &x), [5]);
}

#[test]
fn pytorch_rounds_after_each_axis() {
    let (shape, x) = ([2, 2, 1], [0, 1, 0, 0]);
    assert_eq!(apply::<u8, u8>(&picture(Convention::Frameworks, &[1, 1]), &shape, &x), [0]);
    assert_eq!(apply::<u8, u8>(&picture(Convention::Pytorch, &[1, 1]), &shape, &x), [1]);
}

#[test]
fn pooling() {
    let x = [3., 4., 0., 6., 8.];
    check(MaxPool::new(&[2]).strides(&[2]).ceil_mode(true), &x, &[4., 6., 8.]);
    check(MaxPool::new(&[2]).strides(&[2]).inferred_shape(&[1, 1, 3]), &x, &[4., 6., 8.]);
    check(MaxPool::new(&[2]).dilations(&[3]), &x, &[6., 8.]);
    check(MaxPool::new(&[2]).auto_pad(AutoPad::SameLower), &x, &[3., 4., 4., 6., 8.]);
    check(AveragePool::new(&[5]).pads(&[1, 0]).count_include_pad(true), &x, &[2.6, 4.2]);
    check(LpPool::new(&[2]).strides(&[3]), &x, &[5., 10.]);
    check(LpPool::new(&[2]).strides(&[3]).p(1.0), &x, &[7., 14.]);
    check(GlobalMaxPool::default(), &x, &[8.]);
    check(GlobalAveragePool::default(), &x, &[4.2]);
    check(GlobalLpPool::default().p(1.0), &x, &[21.]);
    check(AdaptiveMaxPool::new(&[2]), &x, &[4., 8.]);
    check(AdaptiveAveragePool::new(&[1]), &x, &[4.2]);
}

#[test]
fn quantised_average() {
    let scales = Quantization { x_scale: 0.5, x_zero_point: 10, y_scale: 0.25, y_zero_point: 3 };
    let op = GlobalAveragePool::default().quantization(scales);
    assert_eq!(apply::<u8, u8>(&op, &[1, 1, 2], &[12, 16]), [11]);
}

#[test]
fn indices_go_from_pooling_to_unpooling() {
    let (whole, one) = (Layout::dense(&[1, 1, 2, 2]), Layout::dense(&[1, 1, 1, 1]));
    let layouts = Layouts::new(whole.clone(), one.clone()).indices(one.clone());
    let (x, mut y, mut at) = ([1, 7, 3, 2], [0], [0]);
    let pool = MaxPool::new(&[2, 2]);
    run(&pool.clone().storage_order(1), &layouts, Buffers::new(&x, &mut y).indices(&mut at))
        .unwrap();
    assert_eq!((y, at), ([7], [2]));
    run(&pool, &layouts, Buffers::new(&x, &mut y).indices(&mut at)).unwrap();

    let layouts = Layouts::new(one.clone(), whole).indices(one);
    let mut peaks = [9; 4];
    run(&MaxUnpool::new(&[2, 2]), &layouts, Buffers::new(&y, &mut peaks).unpool_indices(&at))
        .unwrap();
    assert_eq!(peaks, [0, 7, 0, 0]);
}

#[test]
fn every_element_type_orders_as_itself() {
    fn greater<T: Element + Default + PartialEq>(low: T, high: T) -> bool {
        apply::<T, T>(&GlobalMaxPool::default(), &[1, 2, 2], &[low, high, high, low]) == [high; 2]
    }
    assert!(
        greater(1, u8::MAX) && greater(1, u16::MAX) && greater(1, u32::MAX) && greater(1, u64::MAX)
    );
    assert!(greater(-1i8, 1) && greater(-1i16, 1) && greater(-1i32, 1) && greater(-1i64, 1));
    assert!(greater(-2f32, -1.) && greater(-2f64, -1.) && greater(false, true));
}

#[cfg(feature = "half")]
#[test]
fn half_types_convert() {
    assert_eq!(apply::<_, f32>(&to(2), &[1], &[half::f16::from_f32(1.5)]), [1.5; 2]);
    assert_eq!(apply::<_, f32>(&to(2), &[1], &[half::bf16::from_f32(1.5)]), [1.5; 2]);
}
