//! The numbers that the shaders and this crate must both know.

use terrain_core::clipmap::{HOLE, MAX_LEVELS, NORMAL_REACH, THINNING_PIXELS};
use terrain_core::ground::{MAX_GROUND_LAYERS, RULE_BANDS, WET_DARKENING};
use terrain_core::scatter::impostor::{COLUMNS, FRAME};
use terrain_core::scatter::{BAND, Fade};

const CODE: [&str; 3] = [
    include_str!("../../../../shaders/clipmap.gdshaderinc"),
    include_str!("../../../../shaders/ground.gdshaderinc"),
    include_str!("../../../../shaders/ground_layers.gdshaderinc"),
];

/// The text between each `start` and the next `end`.
fn each_between(start: &str, end: char) -> Vec<&'static str> {
    let rests = CODE.iter().flat_map(|code| code.split(start).skip(1));
    rests.filter_map(|rest| rest.split(end).next()).collect()
}

#[test]
fn constants_agree() {
    for (name, value) in [("_NORMAL_REACH", NORMAL_REACH), ("_HOLE", HOLE.into())] {
        let written = each_between(&format!("const float {name} = "), ';');
        assert_eq!(written[0].parse(), Ok(value), "{name}");
    }
    let written = each_between("const float _WET_DARKENING = ", ';');
    assert_eq!(written[0].parse(), Ok(WET_DARKENING));
}

#[test]
fn each_array_has_its_length_and_each_index_its_mask() {
    let arrays = [
        ("_level_places", 2 * MAX_LEVELS),
        ("_level_windows", 2 * MAX_LEVELS),
        ("_layer_channels", MAX_GROUND_LAYERS),
        ("_layer_colors", MAX_GROUND_LAYERS),
        ("_layer_textures", MAX_GROUND_LAYERS),
        ("_layer_strata", MAX_GROUND_LAYERS),
        ("_rule_scales", MAX_GROUND_LAYERS),
        ("_rule_biases", MAX_GROUND_LAYERS),
        ("_rule_bands", RULE_BANDS),
    ];
    let uniforms = each_between("\nuniform ", ';');
    assert_eq!(
        uniforms.iter().filter(|it| it.contains('[')).count(),
        arrays.len()
    );
    for (name, length) in arrays {
        let brackets = each_between(&format!("{name}["), ']');
        assert_eq!(brackets[0].parse(), Ok(length), "{name}");
        let mask = format!("& {}", length - 1);
        assert!(brackets[1..].iter().all(|it| it.ends_with(&mask)), "{name}");
    }
}

#[test]
fn the_numbers_of_copies_agree() {
    let copy = include_str!("../../../../shaders/copy.gdshaderinc");
    let impostor = include_str!("../../../../shaders/impostor.gdshader");
    let canopy = include_str!("../../../../shaders/canopy.gdshaderinc");
    assert!(copy.contains(&format!("_COPY_BAND = {BAND};")));
    assert!(
        impostor.contains(&format!("_COLUMNS = {COLUMNS}.0;"))
            && impostor.contains(&format!("_FRAME = {FRAME}.0;"))
    );
    assert!(canopy.contains(&format!("_THINNING = {};", Fade::THINNING)));
}

#[test]
fn the_numbers_of_far_light_agree() {
    use terrain_core::light::{MAX_CASCADES, PENUMBRA, SIDE, USED};
    let code = include_str!("../../../../shaders/light.gdshaderinc");
    for text in [
        format!("_LIGHT_SIDE = {SIDE}.0;"),
        format!("_LIGHT_USED = {USED:?};"),
        format!("_PENUMBRA = {PENUMBRA};"),
        format!("vec4 _light_places[{MAX_CASCADES}];"),
    ] {
        assert!(code.contains(&text), "{text}");
    }
}

#[test]
fn roads_are_lifted_over_thinned_ground() {
    let code = include_str!("../../../../shaders/road.gdshaderinc");
    assert!(code.contains(&format!("_THINNING_PIXELS = {THINNING_PIXELS};")));
}

/// The first is for users to copy, so neither can include the other.
#[test]
fn distant_ground_is_shaded_like_near_ground() {
    let [near, distant] = [
        include_str!("../../../../shaders/terrain.gdshader"),
        include_str!("../../../../shaders/terrain_distant.gdshader"),
    ]
    .map(|code| &code[code.find("shader_type").unwrap()..]);
    assert_eq!(near, distant.replace(", shadows_disabled", ""));
}

#[test]
fn the_side_of_the_noise_agrees() {
    let side = terrain_core::ground::textures::variation_noise().width;
    assert_eq!(
        each_between("const int _NOISE_SIDE = ", ';')[0].parse(),
        Ok(side)
    );
}
