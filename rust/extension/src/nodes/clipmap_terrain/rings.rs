//! The meshes of a clipmap and of its shadow casters. The node itself draws the clipmap's centre.

use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::classes::{ArrayMesh, Material, MeshInstance3D, RenderingServer};
use godot::prelude::*;
use terrain_core::clipmap::{HeightBlocks, Lamps, Layout, Piece, Shape, casters};
use terrain_core::math::{Area, Span};

use super::look::Look;
use super::piece::{self, Instance, Measure, Meshes};
use super::savings::{Savings, caster_style};
use crate::servers::mesh::bare_mesh;
use crate::state::ground::Ground;

/// Stands for the finest level that has its heights.
const CENTER_LEVEL: f32 = -1.0;
/// Added to the levels of shadow casters.
const CASTER_LEVELS: f32 = 32.0;

pub fn center_mesh(shape: Shape, material: &Gd<Material>) -> Gd<ArrayMesh> {
    let piece = Piece::center(shape);
    bare_mesh(
        piece::vertices(piece, CENTER_LEVEL).collect(),
        piece.indices(),
        material,
    )
}

/// The ground as it is on the GPU.
#[derive(Clone, Copy)]
pub struct Drawn<'a> {
    pub ground: &'a Ground,
    pub layout: Layout,
    pub casters: Option<Layout>,
    /// The finest level that has its heights.
    pub finest: Option<usize>,
    pub blocks: &'a HeightBlocks,
}

impl Drawn<'_> {
    fn measure(&self, level: usize, vertices: Span) -> Measure {
        let block = self.blocks.over(level, vertices);
        let [min, max] =
            [vertices.min, vertices.max].map(|at| self.ground.field.position(at * (1 << level)));
        let bounds =
            (self.ground).world_box(Area { min, max }, block.heights.low, block.heights.high);
        // Large triangles at the horizon would bring it nearer.
        let is_last = level + 1 == self.layout.shape.levels;
        Measure {
            bounds,
            bend: if is_last { f32::INFINITY } else { block.bend },
            has_crease: block.has_crease(self.ground.field.cell_size * f64::from(1 << level)),
        }
    }

    fn placement(&self, layout: &Layout, level: usize) -> Placement {
        Placement {
            level,
            center: layout.center(level),
            hole: layout.hole_offset(level),
            origin: self.ground.origin,
        }
    }
}

/// What a level's bounding boxes were made from.
#[derive(Clone, Copy, PartialEq)]
struct Placement {
    level: usize,
    center: glam::I64Vec2,
    hole: glam::I64Vec2,
    origin: glam::DVec3,
}

/// The instances of one level's ring, or of the parts that lamps cut the centre into.
#[derive(Default)]
struct Ring {
    /// Parts that lamps no longer need stay, hidden, as the next snap may need them again.
    instances: Vec<Instance>,
    is_placed: bool,
    /// `None` while it is hidden.
    placement: Option<Placement>,
}

impl Ring {
    /// Whether it must be shown anew.
    fn move_to(&mut self, placement: Option<Placement>) -> bool {
        let has_moved = std::mem::replace(&mut self.placement, placement) != placement;
        !std::mem::replace(&mut self.is_placed, true) || has_moved
    }

    fn add(
        &mut self,
        pieces: impl IntoIterator<Item = Piece>,
        mut make: impl FnMut(Piece) -> Instance,
    ) {
        for piece in pieces {
            if !self.instances.iter().any(|it| it.piece == piece) {
                self.instances.push(make(piece));
            }
        }
    }

    fn show(&mut self, pieces: &[Piece], measure: impl Fn(Piece) -> Measure) {
        for instance in &mut self.instances {
            instance.show(
                pieces
                    .contains(&instance.piece)
                    .then(|| measure(instance.piece)),
            );
        }
    }
}

pub struct Rings {
    /// Built when first shown, by which time the workers are busy with the heights.
    levels: Vec<Ring>,
    center: Ring,
    /// The casters' centre, and then their rings.
    casters: Vec<Ring>,
    /// The node's drawn transform that its box was made for.
    transform: Transform3D,
    /// The ground under it, and the shadows that the node was last told to cast.
    node: (Measure, Option<ShadowCastingSetting>),
    lamps: Lamps,
    // These hold materials, and so come last: freeing an instance makes the renderer read the others'.
    look: Option<Look>,
    meshes: Meshes,
    distant: Option<Gd<Material>>,
}

impl Rings {
    pub fn new(material: &Gd<Material>) -> Self {
        Self {
            meshes: Meshes::new(material),
            levels: Vec::new(),
            center: Ring::default(),
            casters: Vec::new(),
            transform: Transform3D::IDENTITY,
            node: (Measure::default(), None),
            look: None,
            distant: None,
            lamps: Lamps::default(),
        }
    }

    fn drawn(&mut self) -> impl Iterator<Item = &mut Ring> {
        self.levels.iter_mut().chain([&mut self.center])
    }

    /// A level's heights have changed in `vertices`, and the bounding boxes there with them.
    pub fn outdate(&mut self, level: usize, vertices: Span, layouts: (Layout, Option<Layout>)) {
        for ring in self.drawn() {
            let reads =
                |it: Placement| it.level == level && layouts.0.vertices(level).overlaps(vertices);
            ring.is_placed &= !ring.placement.is_some_and(reads);
        }
        for (ring, layout) in std::iter::zip(&mut self.casters, layouts.1.iter().cycle()) {
            let read = ring
                .placement
                .map(|it| casters::source(it.level, layout.vertices(it.level)));
            ring.is_placed &= read.is_none_or(|it| it.0 != level || !it.1.overlaps(vertices));
        }
    }

    pub fn set_lamps(&mut self, lamps: Lamps) {
        if lamps != self.lamps {
            self.lamps = lamps;
            self.drawn().for_each(|ring| ring.is_placed = false);
        }
    }

    pub fn show(
        &mut self,
        node: &Gd<MeshInstance3D>,
        look: Look,
        mut drawn: Drawn,
        savings: &Savings,
    ) {
        let caster_look = look.of_casters();
        if self.look.as_ref() != Some(&look) {
            let instances = self.drawn().flat_map(|ring| &mut ring.instances);
            instances.for_each(|instance| instance.set_look(&look));
            let instances = self.casters.iter_mut().flat_map(|ring| &mut ring.instances);
            instances.for_each(|instance| instance.set_look(&caster_look));
            (self.center.is_placed, self.node.1) = (false, None);
        }
        drawn.finest = drawn.finest.filter(|_| look.visible);
        self.show_rings(&look, drawn);
        self.show_center(node, &look, drawn);
        self.show_casters(&caster_look, drawn);

        for instance in self.drawn().flat_map(|ring| &mut ring.instances) {
            instance.restyle(|measure| savings.style(&look, measure));
        }
        let style = caster_style(&caster_look);
        for instance in self.casters.iter_mut().flat_map(|ring| &mut ring.instances) {
            instance.restyle(|_| style);
        }
        let shadows = savings.style(&look, self.node.0).shadows;
        if self.node.1.replace(shadows) != Some(shadows) {
            piece::set_shadows(node.get_instance(), shadows);
        }
        self.look = Some(look);
        self.distant = self.distant.take().or_else(|| savings.distant_material());
    }

    fn show_rings(&mut self, look: &Look, drawn: Drawn) {
        let (layout, shape) = (drawn.layout, drawn.layout.shape);
        self.levels.resize_with(shape.levels, Ring::default);
        for (level, ring) in self.levels.iter_mut().enumerate() {
            let is_shown = drawn.finest.is_some_and(|finest| level >= finest);
            if ring.move_to(is_shown.then(|| drawn.placement(&layout, level))) {
                let mut parts = Vec::new();
                if is_shown {
                    parts = self.lamps.cut(&layout, level, Piece::ring(shape));
                }
                let pieces = Piece::ring(shape).chain(parts.iter().copied());
                ring.add(pieces, |piece| {
                    Instance::new(piece, level as f32, &mut self.meshes, look)
                });
                ring.show(&parts, |piece| {
                    drawn.measure(level, layout.place(level, piece))
                });
            }
        }
    }

    fn show_center(&mut self, node: &Gd<MeshInstance3D>, look: &Look, drawn: Drawn) {
        let transform = node.clone().get_global_transform_interpolated();
        self.center.is_placed &= std::mem::replace(&mut self.transform, transform) == transform;
        let (layout, whole) = (drawn.layout, Piece::center(drawn.layout.shape));
        if !(self.center).move_to(drawn.finest.map(|it| drawn.placement(&layout, it))) {
            return;
        }
        let (mut server, level) = (
            RenderingServer::singleton(),
            drawn.finest.unwrap_or_default(),
        );
        let measure = |piece| drawn.measure(level, layout.place(level, piece));
        let mut parts = self.lamps.cut(&layout, level, drawn.finest.map(|_| whole));
        parts.retain(|&part| part != whole);
        let make = |part| Instance::new(part, CENTER_LEVEL, &mut self.meshes, look);
        self.center.add(parts.iter().copied(), make);
        self.center.show(&parts, measure);
        server.instance_set_visible(node.get_instance(), look.visible && parts.is_empty());
        // The renderer puts this box through the node's drawn transform, which the shader ignores.
        if drawn.finest.is_some() && transform.basis.determinant() != 0.0 {
            self.node.0 = measure(whole);
            // A metre covers the rounding of a node that is thousands of kilometres away.
            server.instance_set_custom_aabb(
                node.get_instance(),
                transform.affine_inverse() * self.node.0.bounds.grow(1.0),
            );
        }
    }

    fn show_casters(&mut self, look: &Look, drawn: Drawn) {
        let Some(layout) = drawn.casters else {
            for ring in &mut self.casters {
                if ring.move_to(None) {
                    ring.instances.iter_mut().for_each(|it| it.show(None));
                }
            }
            return;
        };
        let (shape, finest) = (layout.shape, drawn.finest.map(casters::finest));
        let finest = finest.filter(|&it| it < shape.levels);
        self.casters.resize_with(shape.levels + 1, Ring::default);
        for (index, ring) in self.casters.iter_mut().enumerate() {
            let own = index.checked_sub(1);
            let level = finest
                .and_then(|finest| own.map_or(Some(finest), |it| (it >= finest).then_some(it)));
            if !ring.move_to(level.map(|it| drawn.placement(&layout, it))) {
                continue;
            }
            let pieces = match (level, own) {
                (None, _) => Vec::new(),
                (_, None) => vec![Piece::center(shape)],
                _ => Piece::pinwheel(shape).collect(),
            };
            let named = CASTER_LEVELS + own.map_or(CENTER_LEVEL, |it| it as f32);
            ring.add(pieces.iter().copied(), |piece| {
                Instance::new(piece, named, &mut self.meshes, look)
            });
            let level = level.unwrap_or_default();
            ring.show(&pieces, |piece| {
                let (source, vertices) = casters::source(level, layout.place(level, piece));
                drawn.measure(source, vertices)
            });
        }
    }
}
