//! Mends the faults that the navigation baker leaves in a mesh of uneven ground.

use glam::Vec3;
use rustc_hash::FxHashMap;

use super::Triangles;

impl Triangles {
    /// Joins the ends of every edge that is shorter than `reach` along all axes, and drops the
    /// triangles that had it. Vertices keep their places in the list, used or not.
    pub fn weld(&mut self, reach: Vec3) {
        let mut heirs: Vec<usize> = (0..self.vertices.len()).collect();
        let heir = |heirs: &[usize], index: i32| {
            let mut at = index as usize;
            while heirs[at] != at {
                at = heirs[at];
            }
            at
        };
        loop {
            for corners in self.indices.chunks_exact(3) {
                for edge in [[0, 1], [1, 2], [2, 0]] {
                    let [a, b] = edge.map(|end| heir(&heirs, corners[end]));
                    let length = (self.vertices[a] - self.vertices[b]).abs();
                    if length.cmplt(reach).all() {
                        heirs[a.max(b)] = a.min(b);
                    }
                }
            }
            let welded: Vec<i32> = (self.indices.chunks_exact(3))
                .map(|corners| [0, 1, 2].map(|at| heir(&heirs, corners[at]) as i32))
                .filter(|[a, b, c]| a != b && b != c && c != a)
                .flatten()
                .collect();
            if std::mem::replace(&mut self.indices, welded).len() == self.indices.len() {
                return;
            }
        }
    }

    /// Drops triangles that lie across others: those with two edges that have a pair without them.
    pub fn drop_overlaps(&mut self) {
        let edges = |corners: &[i32]| {
            [(0, 1), (1, 2), (2, 0)]
                .map(|(a, b)| (corners[a].min(corners[b]), corners[a].max(corners[b])))
        };
        let mut uses = FxHashMap::<_, u32>::default();
        for edge in self.indices.chunks_exact(3).flat_map(edges) {
            *uses.entry(edge).or_default() += 1;
        }
        for corners in std::mem::take(&mut self.indices).chunks_exact(3) {
            let edges = edges(corners);
            if edges.iter().filter(|edge| uses[edge] > 2).count() < 2 {
                self.indices.extend(corners);
                continue;
            }
            for edge in edges {
                uses.entry(edge).and_modify(|count| *count -= 1);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn flat(places: &[(f32, f32)], indices: &[i32]) -> Triangles {
        Triangles {
            vertices: places.iter().map(|&(x, z)| Vec3::new(x, 0.0, z)).collect(),
            indices: indices.to_vec(),
        }
    }

    #[test]
    fn the_neighbours_of_a_sliver_come_to_share_an_edge() {
        let places = [(0.0, 0.0), (5.0, -3.0), (5.0, 0.0), (5.0, 0.1), (5.0, 3.0)];
        let mut mesh = flat(&places, &[0, 1, 2, 0, 2, 3, 0, 3, 4]);
        mesh.weld(Vec3::splat(0.25));
        assert_eq!(mesh.indices, [0, 1, 2, 0, 2, 4]);
    }

    #[test]
    fn only_the_triangle_across_a_fan_is_dropped() {
        let places = [
            (0.0, 0.0),
            (-4.0, 0.0),
            (-2.0, -2.0),
            (0.0, -3.0),
            (2.0, -2.0),
            (4.0, 0.0),
        ];
        let fan = [0, 1, 2, 0, 2, 3, 0, 3, 4, 0, 4, 5];
        let mut mesh = flat(&places, &[&[0, 2, 4], &fan[..]].concat());
        mesh.drop_overlaps();
        assert_eq!(mesh.indices, fan);
    }
}
