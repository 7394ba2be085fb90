//! How much of each ground layer is painted on a vertex.

/// Every ground layer can be painted.
pub const PAINT_LAYERS: usize = 32;

/// Tiles keep paint in two banks of this many slots, and fill the second only when the first is
/// full. Formats 1 and 2 know only the first, and only so many layers.
pub(crate) const BANK: usize = 16;

/// Weights that sum to at most 255. The layers' automatic rules fill the rest.
pub type Paint = [u8; PAINT_LAYERS];

pub(crate) const UNPAINTED: Paint = [0; PAINT_LAYERS];

/// The numbers of the bits that are set, in rising order.
pub fn members(set: u32) -> impl Iterator<Item = usize> {
    let rests = std::iter::successors(Some(set), |rest| Some(rest & rest.wrapping_sub(1)));
    (rests.take_while(|&rest| rest != 0)).map(|rest| rest.trailing_zeros() as usize)
}

pub(crate) fn total(paint: &Paint) -> u32 {
    paint.iter().map(|&weight| u32::from(weight)).sum()
}

/// Lays `top` over `below`, which shows through as far as `top` is bare.
pub(crate) fn cover(below: &mut Paint, top: &Paint) {
    let bare = 255 - total(top) as u16;
    for (below, &top) in below.iter_mut().zip(top) {
        *below = top + (u16::from(*below) * bare / 255) as u8;
    }
}

/// Moves `paint` by `amount`, from 0 to 1, toward all `layer`, or toward no paint at all.
pub(crate) fn mix(paint: &mut Paint, layer: Option<u8>, amount: f32) {
    let amount = (amount * 255.0 + 0.5) as u32;
    // Scaling what the layer lacks, rounded down like the rest, lets weak strokes reach 255.
    let scaled = |weight: u32| weight * (255 - amount) / 255;
    let bare = scaled(255 - total(paint));
    *paint = paint.map(|weight| scaled(weight.into()) as u8);
    if let Some(layer) = layer {
        paint[usize::from(layer)] += (255 - bare - total(paint)) as u8;
    }
}
