//! The ground where several pads and paths reach it. Pads lie lowest, then river beds, then roads,
//! and no shoulder moves the part of another path that is between its edges.

use glam::DVec2;
use smallvec::SmallVec;

use super::course::{Course, Foot, VERGE, fade};
use crate::field::sculpt::paint::{self, Paint};
use crate::field::{Blend, Features, Path, toward};
use crate::math::lesser;

/// A path that reaches a point.
#[derive(Clone, Copy)]
struct Contact<'a> {
    path: &'a Path,
    course: &'a Course,
    pieces: &'a [u32],
    foot: Foot,
}

impl Contact<'_> {
    fn weight(&self) -> f32 {
        fade(self.foot.beyond, self.course.profile.shoulder)
    }

    fn is_bed(&self) -> bool {
        self.course.profile.is_bed()
    }

    fn target(&self, point: DVec2, below: f32) -> f32 {
        let height = self.course.height(self.pieces, point, self.foot);
        (self.course.profile.blend.unwrap_or(Blend::Replace)).of(below, height)
    }

    /// How far it is within a junction with `other`, or within one at which it gives way to that.
    fn meets(&self, other: &Self, as_side_road: bool) -> f32 {
        let junctions = self.path.junctions().iter();
        junctions
            .filter(|it| it.other == other.path.names[1] && (it.gives_way || !as_side_road))
            .fold(0.0, |most, it| it.share_at(self.foot.station()).max(most))
    }

    /// How much it paints.
    fn coat(&self) -> f32 {
        let profile = self.course.profile;
        fade(self.foot.beyond, profile.shoulder.min(profile.width / 4.0))
    }
}

type Few<T> = SmallVec<[T; 4]>;

impl Features {
    /// Calls `found` with the index of each point that a `wanted` path reaches, and those paths.
    fn each_contact<'a>(
        &'a self,
        xs: &[f64],
        zs: &[f64],
        wanted: impl Fn(&Path, &Course) -> bool,
        mut found: impl FnMut(usize, &[Contact<'a>]),
    ) {
        let (mut last, mut contacts) = (0, Few::new());
        self.each_path(xs, zs, |index, point, path, pieces| {
            if let Some(course) = path.way().map(|it| &*it.built)
                && wanted(path, course)
                && let Some(foot) = course.foot(pieces, point, 0.0)
            {
                if index != last && !contacts.is_empty() {
                    found(last, &contacts);
                    contacts.clear();
                }
                last = index;
                contacts.push(Contact {
                    path,
                    course,
                    pieces,
                    foot,
                });
            }
        });
        if !contacts.is_empty() {
            found(last, &contacts);
        }
    }

    /// Lays the `wanted` pads and paths on `heights`.
    pub(crate) fn lay(
        &self,
        xs: &[f64],
        zs: &[f64],
        heights: &mut [f32],
        wanted: impl Fn(&Path) -> bool,
    ) {
        if self.summary().pads {
            self.each_path(xs, zs, |index, point, path, _| {
                if let Some(pad) = path.pad().filter(|_| wanted(path)) {
                    heights[index] = pad.over(point, heights[index]);
                }
            });
        }
        let shapes = |path: &Path, course: &Course| course.profile.blend.is_some() && wanted(path);
        self.each_contact(xs, zs, shapes, |index, contacts| {
            let (point, below) = (DVec2::new(xs[index], zs[index]), heights[index]);
            heights[index] = match contacts {
                [only] => toward(below, only.target(point, below), only.weight()),
                _ => joined(contacts, point, below),
            };
        });
    }

    /// Lays the paths' paint on `out`. A side road's ends at the main road's.
    pub(crate) fn paint(&self, xs: &[f64], zs: &[f64], out: &mut [Paint]) {
        let paints = |_: &Path, course: &Course| course.profile.ground_layer.is_some();
        self.each_contact(xs, zs, paints, |index, contacts| {
            for own in contacts {
                let left = contacts
                    .iter()
                    .map(|it| 1.0 - own.meets(it, true) * it.coat());
                let amount = own.coat() * left.product::<f32>();
                paint::mix(&mut out[index], own.course.profile.ground_layer, amount);
            }
        });
    }
}

impl Path {
    /// How much it paints at `point`.
    pub(crate) fn coat(&self, pieces: &[u32], point: DVec2) -> Option<f32> {
        let course = &*self.way()?.built;
        course.profile.ground_layer?;
        let contact = Contact {
            path: self,
            course,
            pieces,
            foot: course.foot(pieces, point, 0.0)?,
        };
        Some(contact.coat())
    }
}

fn joined(contacts: &[Contact], point: DVec2, below: f32) -> f32 {
    // So that it does not count which came first.
    let mut contacts = Few::from_slice(contacts);
    contacts.sort_by_key(|it| it.path.names[1]);
    let beds = || contacts.iter().filter(|it| it.is_bed());
    let ground = shared(
        below,
        beds().map(|it| (it.target(point, below), it.weight())),
    );
    let own = |it: &Contact| match it.is_bed() {
        true => ground,
        false => it.target(point, ground),
    };
    let alone = Few::from_iter(contacts.iter().map(own));
    // A main road that only cuts or only fills does so to the ground that its side roads leave.
    let over_sides = |(main, &own): (&Contact, &f32)| {
        if main.is_bed() || main.course.profile.blend == Some(Blend::Replace) {
            return own;
        }
        let sides = (contacts.iter().zip(&alone)).fold(ground, |height, (side, &target)| {
            toward(height, target, side.meets(main, true) * side.weight())
        });
        main.target(point, sides)
    };
    let own = Few::from_iter(contacts.iter().zip(&alone).map(over_sides));
    // A side road is only nearly in the main road's plane. That one may be a side road itself.
    let mut targets = own.clone();
    for _ in 0..2 {
        let eased = |(side, &own): (&Contact, &f32)| {
            (contacts.iter().zip(&targets)).fold(own, |height, (main, &target)| {
                let seam = fade(main.foot.beyond, main.course.profile.shoulder.min(VERGE));
                toward(height, target, side.meets(main, true) * seam)
            })
        };
        targets = contacts.iter().zip(&own).map(eased).collect();
    }
    // A shoulder stays out of a bed, except where its road crosses that.
    let weight = |road: &Contact| {
        beds().fold(road.weight(), |weight, bed| {
            let kept = bed.weight() * (1.0 - road.meets(bed, false));
            match weight < 1.0 {
                true => weight * (1.0 - kept) / (1.0 - weight * kept),
                false => weight,
            }
        })
    };
    let roads = contacts.iter().zip(targets).filter(|it| !it.0.is_bed());
    shared(ground, roads.map(|(road, target)| (target, weight(road))))
}

/// `below`, moved toward several heights by their weights. The nearer a weight is to 1, the less the
/// others count. Of those at 1, the lowest does.
fn shared(below: f32, pulls: impl Iterator<Item = (f32, f32)>) -> f32 {
    let (mut lowest, mut most, mut sum, mut total) = (f32::INFINITY, 0.0_f32, 0.0, 0.0);
    for (height, weight) in pulls {
        most = most.max(weight);
        if weight < 1.0 {
            let odds = f64::from(weight) / f64::from(1.0 - weight);
            (sum, total) = (sum + odds * f64::from(height), total + odds);
        } else {
            lowest = lesser(lowest, height);
        }
    }
    match most {
        0.0 => below,
        1.0.. => lowest,
        _ => toward(below, (sum / total) as f32, most),
    }
}
