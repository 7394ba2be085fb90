//! Edits as lines of text, and what Git makes of two branches of them.

use std::process::Command;

use glam::{DVec2, I64Vec2, Mat3};
use proptest::prelude::*;
use terrain_core::field::{
    AddedCopy, Anchors, Brush, CopyEdit, Field, Grid, LayerRegistry, Sculpt, SculptLayer,
    SourceName, TextError, Tint, Tool,
};
use terrain_core::math::Area;

use crate::packing::registry_of;
use crate::scenery::{point, seeded};

const ANCHORS: Anchors = Anchors(7);
/// Of each stroke's rim from the middle of its site.
const REACH: f64 = 30.0;

/// `None` plants a copy.
type Stroke = (DVec2, Option<Tool>);

fn strokes() -> impl Strategy<Value = Vec<Stroke>> {
    let strength = 0.8;
    let tint = move |tint| Tool::Tint { tint, strength };
    let tool = prop_oneof![
        (-5.0..5.0).prop_map(|amount| Tool::Raise { amount }),
        Just(Tool::Hole { open: true }),
        (0..32_i64).prop_map(move |layer| Tool::Paint { layer, strength }),
        (0.0..1.0_f32).prop_map(move |red| tint(Tint::Color([red, 0.5, 0.1, 1.0]))),
        (0.1..1.0_f32).prop_map(move |it| tint(Tint::Wetness(it))),
    ];
    prop::collection::vec(
        (point(REACH - 6.0), prop::option::weighted(0.8, tool)),
        1..8,
    )
}

fn field_of(sculpts: &[Sculpt]) -> Field {
    let mut field = Field::new(1.0, Vec::new());
    field
        .edits
        .sculpts
        .extend(sculpts.iter().map(|it| SculptLayer {
            sculpt: it.clone(),
            ..SculptLayer::default()
        }));
    field
}

fn edit(sculpt: &mut Sculpt, site: DVec2, strokes: &[Stroke], registry: &mut LayerRegistry) {
    for &(offset, tool) in strokes {
        let center = site + offset;
        let Some(tool) = tool else {
            sculpt.copies.insert([CopyEdit {
                owner: 1,
                id: (center.x.to_bits() >> 1) as i64,
                position: center,
                is_removed: false,
                added: Some(AddedCopy {
                    source: SourceName::default(),
                    lift: 0.5,
                    basis: Mat3::IDENTITY,
                }),
            }]);
            continue;
        };
        if let Tool::Paint { layer, .. } = tool {
            registry.relabel(sculpt, true);
            sculpt.slot_for(registry.label(layer as u8));
        }
        let radius = 5.0;
        let brush = Brush {
            center,
            radius,
            tool,
        };
        sculpt.apply(brush, &field_of(&[])).unwrap();
    }
    registry.relabel(sculpt, true);
}

/// `text` as it is saved after it has been opened and edited.
fn edited(text: &str, site: DVec2, strokes: &[Stroke]) -> String {
    let (anchors, mut sculpts) = Sculpt::from_text(text).unwrap();
    edit(&mut sculpts[0], site, strokes, &mut registry_of(32));
    sculpts[0].to_text(anchors)
}

fn blank() -> String {
    Sculpt::default().to_text(ANCHORS)
}

fn read(text: &str) -> Vec<Sculpt> {
    Sculpt::from_text(text).unwrap().1
}

/// All that shows around `site`.
fn look(sculpts: &[Sculpt], site: DVec2) -> impl PartialEq + use<> {
    let field = field_of(sculpts);
    let first = site.as_i64vec2() - I64Vec2::splat(REACH as i64);
    let grid = Grid::square(first, 1, 2 * REACH as usize);
    let (xs, zs) = grid.positions(1.0);
    let tints = field.sample_tint(&xs, &zs);
    (
        (
            field.sample_grid(grid),
            field.holes(grid),
            field.paint_grid(grid),
        ),
        tints.filter(|all| all.iter().any(|it| *it != Default::default())),
        Vec::from_iter(field.copy_edits(Area::around(site, REACH)).copied()),
    )
}

/// Whether it was clean, and the result. Tests that call it are named `git_`, for Wine to skip.
fn merge([base, ours, theirs]: [&str; 3], options: &[&str]) -> (bool, String) {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [("base", base), ("ours", ours), ("theirs", theirs)] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let mut git = Command::new("git");
    git.current_dir(&folder)
        .args(["merge-file", "-p"])
        .args(options);
    let output = git
        .args(["ours", "base", "theirs"])
        .output()
        .expect("git is installed");
    (
        output.status.success(),
        String::from_utf8(output.stdout).unwrap(),
    )
}

fn raise(amount: f64) -> [Stroke; 1] {
    [(DVec2::ZERO, Some(Tool::Raise { amount }))]
}

fn paint(layer: i64) -> Stroke {
    let strength = 1.0;
    (DVec2::ZERO, Some(Tool::Paint { layer, strength }))
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn text_holds_all_and_is_written_again_as_it_was(site in point(1e6), strokes in strokes()) {
        let mut sculpt = Sculpt::default();
        edit(&mut sculpt, site, &strokes, &mut registry_of(32));
        let text = sculpt.to_text(ANCHORS);
        prop_assert!(look(&read(&text), site) == look(&[sculpt], site));
        prop_assert_eq!(&edited(&text.replace('\n', "\r\n"), site, &[]), &text);
        // A stroke of no strength makes the tiles anew, without the lines that they were read from.
        let touches = Vec::from_iter(strokes.iter().map(|it| (it.0, raise(0.0)[0].1)));
        prop_assert_eq!(&edited(&text, site, &touches), &text);
    }

    #[test]
    fn git_merges_branches_500_m_to_5_km_apart_whatever_the_base_has(
        site in point(2000.0),
        (turn, distance) in (0.0..6.3, 500.0 + 3.0 * REACH..4900.0),
        (old, ours, theirs) in (prop::option::of(strokes()), strokes(), strokes()),
    ) {
        let other = site + DVec2::from_angle(turn) * distance;
        let base = edited(&blank(), site, &old.unwrap_or_default());
        let (ours, theirs) = (edited(&base, site, &ours), edited(&base, other, &theirs));
        let (is_clean, merged) = merge([&base, &ours, &theirs], &[]);
        prop_assert!(is_clean);
        prop_assert!(look(&read(&merged), site) == look(&read(&ours), site));
        prop_assert!(look(&read(&merged), other) == look(&read(&theirs), other));
        let records = |text: &str| Vec::from_iter(text.lines().filter(|it| it.starts_with("tile")).map(String::from));
        prop_assert_eq!(records(&edited(&merged, site, &[])), records(&merged));
    }

    #[test]
    fn a_changed_or_cut_record_is_refused(
        strokes in strokes(),
        place in any::<prop::sample::Index>(),
    ) {
        let text = edited(&blank(), DVec2::ZERO, &strokes);
        let (number, line) = (1..).zip(text.lines()).filter(|it| it.1.len() > 40).last().unwrap();
        let data = line.rsplit(' ').next().unwrap();
        let at = text.find(data).unwrap() + place.index(data.len());
        let mut changed = text.clone();
        changed.replace_range(at..=at, if &text[at..=at] == "A" { "B" } else { "A" });
        prop_assert_eq!(Sculpt::from_text(&changed), Err(TextError::Damaged(number)));
        prop_assert!(Sculpt::from_text(&text[..at]).is_err());
    }
}

#[test]
fn git_merges_neighbouring_plots_in_a_district_that_has_edits() {
    let plot = |x: f64| DVec2::new(32.0 * x + 16.0, 16.0);
    let base = edited(&blank(), plot(1.0), &raise(1.0));
    for [ours, theirs] in [[0.0, 1.0], [1.0, 2.0], [2.0, 3.0]] {
        let sides = [ours, theirs].map(|x| edited(&base, plot(x), &raise(2.0)));
        let (is_clean, merged) = merge([&base, &sides[0], &sides[1]], &[]);
        assert!(is_clean, "plots {ours} and {theirs}");
        assert!(merged == edited(&sides[0], plot(theirs), &raise(2.0)));
    }
}

#[test]
fn no_two_districts_within_5_km_share_their_anchor() {
    // The fixed anchor before a district's own.
    let anchor = |x: i32, z: i32| {
        let site = DVec2::new(x.into(), z.into()) * 320.0 + 16.0;
        let text = edited(&blank(), site, &raise(1.0));
        text.lines().position(|it| it.starts_with("tile")).unwrap()
    };
    let own = anchor(0, 0);
    for (x, z) in (-17..=17_i32).flat_map(|x| (0..=17).map(move |z| (x, z))) {
        let gap = DVec2::new((x.abs() - 1).max(0).into(), (z - 1).max(0).into()) * 320.0;
        assert!((x, z) == (0, 0) || gap.length() > 5000.0 || anchor(x, z) != own);
    }
}

#[test]
fn git_resolves_first_edits_close_together_by_keeping_both() {
    let (base, sites) = (blank(), [DVec2::splat(48.0), DVec2::splat(144.0)]);
    let [ours, theirs] = sites.map(|site| edited(&base, site, &raise(1.0)));
    let (_, merged) = merge([&base, &ours, &theirs], &["--union"]);
    assert!(edited(&merged, sites[0], &[]) == edited(&ours, sites[1], &raise(1.0)));
}

#[test]
fn git_conflicts_are_refused_until_a_side_is_picked() {
    let site = DVec2::splat(16.0);
    let base = edited(&blank(), site, &raise(1.0));
    let [ours, theirs] = [2.0, 3.0].map(|amount| edited(&base, site, &raise(amount)));
    let merged = |options: &[&str]| merge([&base, &ours, &theirs], options).1;
    let error = |options: &[&str]| Sculpt::from_text(&merged(options)).unwrap_err();
    assert!(matches!(error(&[]), TextError::Conflict(_)));
    assert!(matches!(error(&["--union"]), TextError::Twice(..)));
    assert!(merged(&["--theirs"]) == theirs);
    let newer = base.replace("format 1", "format 2");
    assert_eq!(Sculpt::from_text(&newer), Err(TextError::Newer(2)));
}

#[test]
fn git_merges_two_cell_sizes_or_over_32_layers_without_loss() {
    let (base, far) = (blank(), DVec2::new(1000.0, 0.0));
    let mut fine = Sculpt::default();
    let (center, radius, tool) = (far, 5.0, Tool::Raise { amount: 2.0 });
    (fine.apply(
        Brush {
            center,
            radius,
            tool,
        },
        &Field::new(0.5, Vec::new()),
    ))
    .unwrap();
    let ours = edited(&base, DVec2::ZERO, &raise(1.0));
    let merged = read(&merge([&base, &ours, &fine.to_text(ANCHORS)], &[]).1);
    let heights = [DVec2::ZERO, far].map(|at| field_of(&merged).height(at));
    assert_eq!(heights, [1.0, 2.0]);

    let all = Vec::from_iter((0..32).map(|it| (DVec2::new(it as f64 * 12.0, 0.0), paint(it).1)));
    let ours = edited(&base, -far, &all);
    let mut theirs = Sculpt::default();
    edit(&mut theirs, far, &[paint(3)], &mut LayerRegistry::default());
    let merged = read(&merge([&base, &ours, &theirs.to_text(ANCHORS)], &[]).1);
    assert!(look(&merged, far) == look(&[theirs], far));
    for &(offset, _) in &all {
        assert!(look(&merged, offset - far) == look(&read(&ours), offset - far));
    }
}

#[test]
fn paint_finds_its_layer_if_a_merge_has_dropped_the_record_of_that() {
    let text = edited(&blank(), DVec2::ZERO, &[paint(5)]);
    let lines = Vec::from_iter(text.lines().filter(|it| !it.starts_with("layer")));
    assert!(edited(&lines.join("\n"), DVec2::ZERO, &[]) == text);
}
