//! Which format edits are written in, and the packed bytes that tiles keep.

use glam::DVec2;
use proptest::prelude::*;
use terrain_core::field::{
    Brush, Field, LayerRegistry, Listed, PAINT_LAYERS, Packet, Paint, Sculpt, SculptLayer, Section,
    Tool, Traits,
};

use crate::scenery::{point, seeded};

fn apply(sculpt: &mut Sculpt, center: DVec2, tool: Tool) {
    let brush = Brush {
        center,
        radius: 4.0,
        tool,
    };
    sculpt.apply(brush, &Field::new(1.0, Vec::new())).unwrap();
}

fn site(layer: usize) -> DVec2 {
    DVec2::new(10.0 * layer as f64, 8.0)
}

fn painted(layers: impl IntoIterator<Item = usize>, registry: &mut LayerRegistry) -> Sculpt {
    let mut sculpt = Sculpt::default();
    for layer in layers {
        registry.relabel(&mut sculpt, true);
        sculpt.slot_for(registry.label(layer as u8));
        let tool = Tool::Paint {
            layer: layer as i64,
            strength: 1.0,
        };
        apply(&mut sculpt, site(layer), tool);
    }
    registry.relabel(&mut sculpt, true);
    sculpt
}

pub fn registry_of(count: u64) -> LayerRegistry {
    let listed = |object| {
        let (id, name, look) = (object << 40, object, 0);
        let traits = Traits { id, name, look };
        Some(Listed { object, traits })
    };
    let mut registry = LayerRegistry::default();
    registry.follow(&mut Vec::from_iter((1..=count).map(listed)), |_| true);
    registry
}

fn packet(sculpt: &Sculpt) -> Packet {
    Packet::whole(vec![Section::of(sculpt.clone())])
}

fn paint_at(sculpt: &Sculpt, at: DVec2) -> Paint {
    let (mut field, mut paint) = (Field::new(1.0, Vec::new()), [[0; PAINT_LAYERS]]);
    field.edits.sculpts.push(SculptLayer {
        sculpt: sculpt.clone(),
        ..SculptLayer::default()
    });
    field.sample_paint(&[at.x], &[at.y], &mut paint);
    paint[0]
}

fn craters(count: usize) -> Sculpt {
    let mut sculpt = Sculpt::default();
    for index in 0..count {
        let center = DVec2::new(32.0 * index as f64 + 16.0, 16.0);
        apply(&mut sculpt, center, Tool::Raise { amount: -1.0 });
    }
    sculpt
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn any_layers_in_any_order_are_saved_and_only_those_over_15_need_format_3(
        order in Just(Vec::from_iter(0..PAINT_LAYERS)).prop_shuffle(),
        count in 1..=PAINT_LAYERS,
        limit in prop::sample::select(vec![16, 32]),
    ) {
        let layers = Vec::from_iter(order.into_iter().filter(|&it| it < limit).take(count));
        let bytes = packet(&painted(layers.clone(), &mut registry_of(32))).to_bytes();
        let is_wide = layers.iter().any(|&it| it > 15);
        prop_assert_eq!(bytes[4], if is_wide { 3 } else { 2 });
        if !is_wide {
            let with_16_listed = packet(&painted(layers.clone(), &mut registry_of(16)));
            prop_assert_eq!(&bytes, &with_16_listed.to_bytes());
        }
        let read = Packet::from_bytes(&bytes).unwrap();
        for layer in layers {
            prop_assert_eq!(paint_at(&read.sections[0].sculpt, site(layer))[layer], 255);
        }
        prop_assert_eq!(read.to_bytes(), bytes);
    }

    #[test]
    fn packing_ahead_never_changes_the_bytes(
        steps in prop::collection::vec((point(60.0), -1..32_i64, any::<bool>()), 1..30),
    ) {
        let (mut eager, mut lazy) = (Sculpt::default(), Sculpt::default());
        for (center, layer, raises) in steps {
            let tool = match raises {
                true => Tool::Raise { amount: 1.0 },
                false => Tool::Paint { layer, strength: 0.7 },
            };
            apply(&mut eager, center, tool);
            apply(&mut lazy, center, tool);
            prop_assert!(!eager.prepack());
        }
        prop_assert_eq!(packet(&eager).to_bytes(), packet(&lazy).to_bytes());
    }
}

#[test]
fn a_few_high_layers_take_no_more_room_than_low_ones() {
    let planes = |layers: [usize; 2]| {
        let mut sculpt = Sculpt::default();
        for layer in layers.map(|it| it as i64) {
            let strength = 0.5;
            apply(&mut sculpt, site(1), Tool::Paint { layer, strength });
        }
        // The byte of planes, before the lengths and the data of the one tile.
        let bytes = packet(&sculpt).to_bytes();
        let first_tile = bytes
            .windows(17)
            .rfind(|it| it[..16] == [0; 16] && it[16] != 0);
        first_tile.unwrap()[16]
    };
    assert_eq!([planes([1, 2]), planes([1, 30])], [1 << 2; 2]);
}

#[test]
fn prepack_works_in_batches_and_then_only_on_what_has_changed() {
    let mut sculpt = craters(200);
    let calls = |sculpt: &Sculpt| 1 + (0..).take_while(|_| sculpt.clone().prepack()).count();
    assert_eq!([calls(&sculpt), calls(&sculpt)], [4, 1]);
    for index in 0..100 {
        let center = DVec2::new(64.0 * f64::from(index) + 16.0, 16.0);
        apply(&mut sculpt, center, Tool::Raise { amount: 3.0 });
    }
    assert_eq!(calls(&sculpt), 2);
    let saved = craters(200);
    packet(&saved).to_bytes();
    assert_eq!(calls(&saved), 1);
}

#[test]
fn a_packet_and_its_bytes_are_small_up_to_16_tiles() {
    for (count, is_small) in [(0, true), (16, true), (17, false)] {
        let packet = packet(&craters(count));
        assert_eq!(packet.is_small(), is_small);
        assert_eq!(Packet::is_small_bytes(&packet.to_bytes()), is_small);
    }
    assert!(Packet::is_small_bytes(b"not edits"));
}

#[test]
fn a_registry_needs_format_2_only_for_over_16_layers() {
    for (count, format) in [(16, 1), (17, 2), (32, 2)] {
        let mut words = registry_of(count).to_words();
        assert_eq!(words[0], format);
        assert_eq!(LayerRegistry::from_words(&words).unwrap().to_words(), words);
        words[0] -= 1;
        assert_eq!(LayerRegistry::from_words(&words), None);
    }
}

#[test]
fn format_2_cannot_claim_what_only_format_3_has() {
    let mut bytes = packet(&painted(0..32, &mut registry_of(32))).to_bytes();
    bytes[4] = 2;
    assert!(Packet::from_bytes(&bytes).is_err());
}
