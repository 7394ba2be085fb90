//! Cuts pieces smaller where more lamps reach one than the renderer lights a mesh with.

use std::collections::VecDeque;

use super::{CellArea, Layout, Piece};

/// Each cut is one more draw call, so a ring or the centre takes no more than these.
pub const MAX_CUTS: usize = 48;
/// Coarser levels are never cut.
const COARSEST: usize = 3;
/// In a level's own cells.
const SHORTEST_SIDE: i64 = 4;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lamps {
    /// What each omni light reaches, then each spot light.
    pub kinds: [Vec<CellArea>; 2],
    /// Of each kind, for one mesh.
    pub limit: usize,
}

impl Lamps {
    /// The same cells as `pieces`, in as many parts as the lamps need.
    pub fn cut(
        &self,
        layout: &Layout,
        level: usize,
        pieces: impl IntoIterator<Item = Piece>,
    ) -> Vec<Piece> {
        // Largest first, so that the cuts are shared out evenly if they run short.
        let mut open = VecDeque::from_iter(pieces);
        let (mut parts, mut cuts) = (Vec::new(), 0);
        while let Some(piece) = open.pop_front() {
            let area = CellArea::of_level(layout.place(level, piece), level);
            if level <= COARSEST
                && cuts < MAX_CUTS
                && (piece.0.max - piece.0.min).max_element() >= 2 * SHORTEST_SIDE
                && self.gain_from_a_cut(area)
            {
                cuts += 1;
                open.extend(piece.halves());
            } else {
                parts.push(piece);
            }
        }
        parts
    }

    fn gain_from_a_cut(&self, area: CellArea) -> bool {
        let covers = |it: &&CellArea| it.covers(area);
        self.kinds.iter().any(|lamps| {
            let reaching = lamps.iter().filter(|it| it.overlaps(area));
            reaching.clone().count() > self.limit && reaching.filter(covers).count() <= self.limit
        })
    }
}
