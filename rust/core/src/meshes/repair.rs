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

    /// Leaves no edge with more than two triangles. First go those that lie across others, and so
    /// crowd two edges. Then go those that cover the least ground, such as upright fins.
    pub fn drop_overlaps(&mut self) {
        let edges = |corners: &[i32]| {
            [(0, 1), (1, 2), (2, 0)]
                .map(|(a, b)| (corners[a].min(corners[b]), corners[a].max(corners[b])))
        };
        let mut uses = FxHashMap::<_, u32>::default();
        for edge in self.indices.chunks_exact(3).flat_map(edges) {
            *uses.entry(edge).or_default() += 1;
        }
        let triangles = self.indices.as_chunks::<3>().0;
        let mut kept = vec![true; triangles.len()];
        let mut drop_crowded = |order: &[usize], least: usize| {
            for &at in order {
                let edges = edges(&triangles[at]);
                if kept[at] && edges.iter().filter(|edge| uses[edge] > 2).count() >= least {
                    kept[at] = false;
                    for edge in edges {
                        uses.entry(edge).and_modify(|count| *count -= 1);
                    }
                }
            }
        };
        let mut order = Vec::from_iter(0..triangles.len());
        drop_crowded(&order, 2);
        // The bits of a positive number sort as the number does.
        order.sort_by_cached_key(|&at| {
            let [a, b, c] = triangles[at].map(|index| self.vertices[index as usize]);
            (b - a).cross(c - a).y.abs().to_bits()
        });
        drop_crowded(&order, 1);
        let survivors = triangles.iter().zip(kept).filter(|it| it.1);
        self.indices = survivors.flat_map(|it| *it.0).collect();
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

    #[test]
    fn fins_on_an_edge_are_dropped_and_the_ground_is_kept() {
        let places = [(0.0, 0.0), (4.0, 0.0), (2.0, -0.1), (2.0, 3.0)];
        let ground = [0, 2, 1, 0, 1, 3];
        for fins in [[0, 4, 1].as_slice(), &[0, 4, 1, 4, 0, 1]] {
            let mut mesh = flat(&places, &[&ground[..], fins].concat());
            mesh.vertices.push(Vec3::new(2.0, -0.5, 0.0));
            mesh.drop_overlaps();
            assert_eq!(mesh.indices, ground);
        }
    }
}
