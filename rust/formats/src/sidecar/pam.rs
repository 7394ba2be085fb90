//! GDAL's `.aux.xml`, which holds what a format has no room for.

use roxmltree::{Document, Node};

use crate::crs::{Crs, metres_in};
use crate::georeference::{Georeference, Transform};
use crate::text;

pub(super) fn read(name: &str, xml: &str) -> Georeference {
    let document = match Document::parse(xml) {
        Ok(document) => document,
        Err(why) => {
            let warning = format!(
                "{name} is damaged ({why}), so any scale or no-data value in it is not applied. \
                 Export both again, or remove it"
            );
            return Georeference {
                warnings: vec![warning],
                ..Georeference::default()
            };
        }
    };
    let root = document.root_element();
    let is_first_band =
        |it: &Node| it.has_tag_name("PAMRasterBand") && it.attribute("band") == Some("1");
    let band = root.children().find(is_first_band);
    let number = |tag| text_in(band?, tag).and_then(text::number);
    let numbers = text_in(root, "GeoTransform").unwrap_or_default().split(',');
    let numbers: Option<Vec<f64>> = numbers.map(|it| it.trim().parse().ok()).collect();
    Georeference {
        transform: match numbers.as_deref() {
            Some(&[x, a, b, y, d, e]) => Some(Transform {
                corner: [x, y],
                steps: [[a, d], [b, e]],
            }),
            _ => None,
        },
        crs: Crs::from_text(text_in(root, "SRS").unwrap_or_default(), name),
        scale: number("Scale"),
        offset: number("Offset"),
        unit: band
            .and_then(|it| text_in(it, "UnitType"))
            .and_then(metres_in),
        no_data: number("NoDataValue"),
        ..Georeference::default()
    }
}

fn text_in<'a>(parent: Node<'a, '_>, tag: &str) -> Option<&'a str> {
    let child = parent.children().find(|it| it.has_tag_name(tag))?;
    Some(child.text()?.trim())
}
