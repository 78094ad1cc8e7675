//! The Resize node of a small ONNX runtime: attributes and a strided float16 tensor in, a tensor out.

use half::f16;
use respool::{Buffers, Layout, Layouts, Operator, Resize};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Debug)]
enum Attribute {
    Int(i64),
    Ints(Vec<i64>),
    Float(f32),
    Text(&'static str),
}

/// The node's optional inputs, each empty if it is absent.
#[derive(Default)]
struct Inputs<'a> {
    roi: &'a [f32],
    scales: &'a [f32],
    sizes: &'a [i64],
}

struct Tensor {
    layout: Layout,
    data: Vec<f16>,
}

fn with_attribute(op: Resize, name: &str, value: &Attribute) -> Result<Resize> {
    use Attribute::{Float, Int, Ints, Text};
    Ok(match (name, value) {
        ("axes", Ints(axes)) => op.axes(axes),
        ("mode", Text(text)) => op.mode(text.parse()?),
        ("coordinate_transformation_mode", Text(text)) => {
            op.coordinate_transformation_mode(text.parse()?)
        }
        ("nearest_mode", Text(text)) => op.nearest_mode(text.parse()?),
        ("keep_aspect_ratio_policy", Text(text)) => op.keep_aspect_ratio_policy(text.parse()?),
        ("antialias", Int(flag)) => op.antialias(*flag != 0),
        ("exclude_outside", Int(flag)) => op.exclude_outside(*flag != 0),
        ("cubic_coeff_a", Float(a)) => op.cubic_coeff_a(*a),
        ("extrapolation_value", Float(fill)) => op.extrapolation_value((*fill).into()),
        _ => return Err(format!("Resize has no attribute {name} that takes {value:?}").into()),
    })
}

fn resize_node(attributes: &[(&str, Attribute)], x: &Tensor, inputs: &Inputs) -> Result<Tensor> {
    let mut op = match (inputs.scales, inputs.sizes) {
        ([], sizes) => Resize::to_sizes(sizes),
        (scales, []) => Resize::by_scales(scales),
        _ => return Err("Resize takes scales or sizes, but not both".into()),
    };
    op = op.roi(inputs.roi);
    for (name, value) in attributes {
        op = with_attribute(op, name, value)?;
    }

    let layout = Layout::dense(&op.output_shape(x.layout.shape())?);
    let mut data = vec![f16::default(); layout.span()];
    let layouts = Layouts::new(x.layout.clone(), layout.clone());
    respool::run(&op, &layouts, Buffers::new(&x.data, &mut data))?;
    Ok(Tensor { layout, data })
}

/// Doubles the width of one channel of some interleaved pixels.
fn example() -> Result<Vec<f32>> {
    let x = Tensor {
        layout: Layout::strided(&[1, 1, 2, 2], &[8, 1, 4, 2]),
        data: [0., 9., 4., 9., 8., 9., 16.].map(f16::from_f32).to_vec(),
    };
    let attributes = [
        ("axes", Attribute::Ints(vec![-1])),
        ("mode", Attribute::Text("linear")),
        ("antialias", Attribute::Int(0)),
        ("extrapolation_value", Attribute::Float(0.0)),
    ];
    let y = resize_node(&attributes, &x, &Inputs { scales: &[2.0], ..Inputs::default() })?;
    Ok(y.data.into_iter().map(f16::to_f32).collect())
}

fn main() -> Result<()> {
    println!("{:?}", example()?);
    Ok(())
}

#[test]
fn doubles_the_width() {
    assert_eq!(example().unwrap(), [0., 1., 3., 4., 8., 10., 14., 16.]);
}
