//! The meshes of road surfaces.

use super::*;

fn meshes(field: &Field, network: &Network<usize>, road: usize, stride: i64) -> Vec<RoadMesh> {
    let path = network.get(road).unwrap().path().unwrap();
    let runs = RoadMesh::runs(path.ribbon().unwrap(), field.cell_size).into_iter();
    runs.map(|it| RoadMesh::new(field, path, it.0, stride))
        .collect()
}

fn triangles(meshes: &[RoadMesh]) -> Vec<[DVec2; 3]> {
    let of = |mesh: &RoadMesh| {
        let corner = |it: i32| mesh.origin + mesh.triangles.vertices[it as usize].xz().as_dvec2();
        Vec::from_iter(
            mesh.triangles
                .indices
                .as_chunks()
                .0
                .iter()
                .map(|it| it.map(corner)),
        )
    };
    meshes.iter().flat_map(of).collect()
}

fn layers_at(triangles: &[[DVec2; 3]], at: DVec2) -> usize {
    let has =
        |it: &&[DVec2; 3]| (0..3).all(|k| (it[(k + 1) % 3] - it[k]).perp_dot(at - it[k]) > 0.0);
    triangles.iter().filter(has).count()
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn surfaces_lie_in_the_ground_s_triangles_and_cover_a_junction_once(
        roads in junction(), level in 0..4_u32,
    ) {
        let mut network = network(&roads);
        let (field, side) = (field_of(&mut network), f64::from(1 << level));
        let [main, other] = [0, 1].map(|it| triangles(&meshes(&field, &network, it, 1 << level)));
        for corners in main.iter().chain(&other) {
            let lines = |at: DVec2| DVec3::new(at.x, at.y, at.x + at.y) / side;
            let cell = lines(corners.iter().sum::<DVec2>() / 3.0).floor();
            let is_inside = |&at: &DVec2| (lines(at) - cell - 0.5).abs().max_element() < 0.5001;
            prop_assert!(corners.iter().all(is_inside));
        }
        let is_near = |it: &[DVec2; 3]| it[0].length() < 50.0;
        let [main, other] = [main, other].map(|it| Vec::from_iter(it.into_iter().filter(is_near)));
        for at in steps(30).flat_map(|x| steps(30).map(move |z| DVec2::new(x, z) * 31.7 - 15.31)) {
            let [on_main, on_side] = roads.map(|Road { ends: [a, b], width, .. }| {
                let (run, offset) = ((b - a).xz(), at - a.xz());
                offset.dot(run) > 0.0 && (at - b.xz()).dot(run) < 0.0
                    && offset.perp_dot(run.normalize()).abs() < width / 2.0
            });
            prop_assert_eq!(layers_at(&main, at), usize::from(on_main));
            prop_assert_eq!(layers_at(&other, at), usize::from(on_side && !on_main));
        }
    }
}

#[test]
fn two_surfaces_that_end_at_a_corner_leave_no_wedge() {
    let roads =
        [DVec3::X * -40.0, DVec3::new(20.0, 0.0, 20.0)].map(|it| Road::between(it, DVec3::ZERO));
    let mut network = network(&roads);
    let field = field_of(&mut network);
    let all = [0, 1]
        .map(|it| triangles(&meshes(&field, &network, it, 1)))
        .concat();
    for turn in steps(50) {
        assert_eq!(
            layers_at(&all, DVec2::from_angle(turn * 6.2 + 0.01) * 2.9),
            1,
            "{turn}"
        );
    }
}
