//! The file names of PBR sets, as their makers give them.

use proptest::prelude::*;
use terrain_core::ground::textures::{FileSet, Map, sort_into_sets};

use crate::scenery::seeded;

fn sorted(folder: &str, files: &str) -> Vec<FileSet> {
    let paths = files
        .split_whitespace()
        .map(|it| format!("res://{folder}/{it}"));
    sort_into_sets(&Vec::from_iter(paths))
}

/// The place in `files` of the albedo, normal, roughness, occlusion and height map.
fn check(files: &str, name: &str, expected: [Option<usize>; 5], directx: bool) {
    let sets = sorted("mossy_stones", files);
    assert_eq!(sets.len(), 1, "{sets:?}");
    let maps = [
        Map::Albedo,
        Map::Normal,
        Map::Roughness,
        Map::Occlusion,
        Map::Height,
    ];
    let place = |map| {
        let file = sets[0].maps.get(&map)?.rsplit('/').next()?;
        files.split_whitespace().position(|it| it == file)
    };
    assert_eq!(
        (&*sets[0].name, maps.map(place), sets[0].directx_normals),
        (name, expected, directx)
    );
}

#[test]
fn each_librarys_names_make_one_set() {
    let all = [0, 1, 2, 3, 4].map(Some);
    check(
        "Ground037_1K-JPG_Color.jpg Ground037_1K-JPG_NormalGL.jpg Ground037_1K-JPG_Roughness.jpg
         Ground037_1K-JPG_AmbientOcclusion.jpg Ground037_1K-JPG_Displacement.jpg
         Ground037_1K-JPG_NormalDX.jpg Ground037.png",
        "Ground037",
        all,
        false,
    );
    check(
        "rough_mud_02_diff_4k.jpg rough_mud_02_nor_gl_4k.png rough_mud_02_rough_4k.jpg
         rough_mud_02_arm_4k.jpg rough_mud_02_disp_4k.png rough_mud_02_nor_gl_4k.exr
         rough_mud_02_spec_4k.png rough_mud_02_rough_ao_4k.jpg rough_mud_02_bump_4k.png",
        "Rough Mud 02",
        all,
        false,
    );
    check(
        "GroundDirt003_COL_VAR1_2K_METALNESS.jpg GroundDirt003_NRM16_2K_METALNESS.png
         GroundDirt003_ROUGHNESS_2K_METALNESS.jpg GroundDirt003_AO_2K_METALNESS.jpg
         GroundDirt003_DISP_2K_METALNESS.jpg GroundDirt003_COL_VAR2_2K_METALNESS.jpg
         GroundDirt003_METALNESS_2K_METALNESS.jpg GroundDirt003_Sphere.png",
        "Ground Dirt003",
        all,
        false,
    );
    check(
        "Cobble_Base_Color.png Cobble_Normal_DirectX.png Cobble_Roughness.png Cobble_Mixed_AO.png
         Cobble_Height.png Cobble_Metallic.png",
        "Cobble",
        all,
        true,
    );
    check(
        "albedo.png normal_map.png roughness.png ao.png height-1024x1024.png",
        "Mossy Stones",
        all,
        false,
    );
    check(
        "T_Sand_D.tga T_Sand_N.tga T_Sand_ORM.tga",
        "T Sand",
        [Some(0), Some(1), Some(2), Some(2), None],
        false,
    );
    check(
        "gräs.png gräsNormal.png",
        "Gräs",
        [Some(0), Some(1), None, None, None],
        false,
    );
}

#[test]
fn several_sets_and_plain_pictures_stay_apart() {
    let sets = sorted(
        "all",
        "rock_01_diff.jpg rock_02_diff.jpg rock_02_nor_dx.jpg lawn.png lawn_2.png",
    );
    let found = Vec::from_iter(sets.iter().map(|it| (&*it.name, it.maps.len())));
    assert_eq!(
        found,
        [("Lawn", 1), ("Lawn 2", 1), ("Rock 01", 1), ("Rock 02", 2)]
    );
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn the_order_of_any_names_makes_no_difference(
        mut paths in prop::collection::vec("([aAÉß2_/ .-]|col|nor|_dx|_2K|METALNESS){0,8}", 0..8)
    ) {
        let sets = sort_into_sets(&paths);
        prop_assert!(sets.iter().flat_map(|it| it.maps.values()).all(|it| paths.contains(it)));
        paths.reverse();
        prop_assert_eq!(sets, sort_into_sets(&paths));
    }
}
