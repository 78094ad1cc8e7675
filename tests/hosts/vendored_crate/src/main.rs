//! A program that takes respool from a vendored copy of the crate.

use respool::{Buffers, Layout, Layouts, Plan, Resize};

fn main() -> Result<(), respool::Error> {
    let layouts = Layouts::new(Layout::dense(&[2]), Layout::dense(&[4]));
    let mut doubled = [0u8; 4];
    Plan::new(&Resize::to_sizes(&[4]), &layouts)?.run(Buffers::new(&[3u8, 9], &mut doubled))?;
    assert_eq!(doubled, [3, 3, 9, 9]);
    Ok(())
}
