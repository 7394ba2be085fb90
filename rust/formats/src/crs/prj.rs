//! Coordinate systems as text: well-known text, or the keywords of Arc/Info's older `.prj`.

use proj4wkt::parser::{Attribute, Processor, parse};

use super::{Crs, Plane, metres_in};

/// The parser recurses for each bracket. Real systems have under 100.
const MAX_BRACKETS: usize = 200;

impl Crs {
    /// `source` names where the text is from, for a warning.
    pub fn from_text(text: &str, source: &str) -> Self {
        let text = text.trim();
        if text.is_empty() {
            return Self::default();
        }
        let crs = from_wkt(text).or_else(|| from_keywords(text));
        let (plane, vertical_unit) = crs.unwrap_or((Err(None), None));
        let unknown = |metres| Plane::Unknown {
            name: format!("the coordinate system in {source}"),
            metres,
        };
        Self {
            plane: Some(plane.unwrap_or_else(unknown)),
            vertical_unit,
        }
    }
}

/// The plane or else its unit, and the vertical unit.
type Found = (Result<Plane, Option<f64>>, Option<f64>);

fn from_wkt(text: &str) -> Option<Found> {
    if text.matches('[').count() > MAX_BRACKETS {
        return None;
    }
    // Esri writes a vertical system after the horizontal one, with nothing around the two.
    let listed = format!("LIST[{text}]");
    let root = parse(&listed, &Outline).ok()?;
    let vertical = root.find(&["VERTCS", "VERT_CS", "VERTCRS", "VERTICALCRS"]);
    let plane = if let Some(projected) = root.find(&["PROJCS", "PROJCRS", "PROJECTEDCRS"]) {
        let proj = proj4wkt::wkt_to_projstring(&projected.text).ok();
        // Well-known text 1 cannot say that Web Mercator is spherical, so GDAL appends a string.
        let appended = projected.find(&["EXTENSION"]).and_then(|it| it.last_quoted);
        let plane = [appended, proj.as_deref()].into_iter().flatten();
        plane
            .filter_map(Plane::from_proj_string)
            .next()
            .ok_or(projected.unit())
    } else if let Some(geographic) = root.find(&["GEOGCS", "GEOGCRS", "GEOGRAPHICCRS", "GEODCRS"]) {
        let proj = proj4wkt::wkt_to_projstring(&geographic.text).ok();
        let ellipsoid = match proj.as_deref().and_then(Plane::from_proj_string) {
            Some(Plane::Geographic { ellipsoid, .. }) => ellipsoid,
            _ => super::Ellipsoid::EARTH,
        };
        // Files round the degree, some to two digits.
        let degrees = geographic.unit().map(f64::to_degrees);
        let degrees = degrees.filter(|it| (it - 1.0).abs() > 0.05).unwrap_or(1.0);
        Ok(Plane::Geographic { degrees, ellipsoid })
    } else {
        let metres = root.find(&["LOCAL_CS", "ENGCRS"]).and_then(Node::unit);
        metres.map(|metres| Plane::Local { metres }).ok_or(None)
    };
    Some((plane, vertical.and_then(Node::unit)))
}

/// The crate's own model keeps no vertical unit, and takes no list of systems.
struct Outline;

struct Node<'a> {
    key: &'a str,
    /// The node alone, as well-known text.
    text: String,
    first_number: Option<f64>,
    last_quoted: Option<&'a str>,
    children: Vec<Self>,
}

impl<'a> Processor<'a> for Outline {
    type Err = std::io::Error;
    type Output = Node<'a>;

    fn process<I>(&self, key: &'a str, _depth: usize, attributes: I) -> std::io::Result<Node<'a>>
    where
        I: Iterator<Item = Attribute<'a, Node<'a>>>,
    {
        let (mut first_number, mut last_quoted, mut children) = (None, None, Vec::new());
        let texts = attributes.map(|attribute| match attribute {
            Attribute::Quoted(text) => format!("\"{}\"", last_quoted.insert(text)),
            Attribute::Label(text) => text.into(),
            Attribute::Number(text) => {
                first_number = first_number.or(text.parse().ok());
                text.into()
            }
            Attribute::Keyword(_, child) => {
                let text = child.text.clone();
                children.push(child);
                text
            }
        });
        let texts = texts.collect::<Vec<_>>().join(",");
        Ok(Node {
            key,
            text: format!("{}[{texts}]", key.to_ascii_uppercase()),
            first_number,
            last_quoted,
            children,
        })
    }
}

impl Node<'_> {
    fn is(&self, keys: &[&str]) -> bool {
        keys.iter().any(|key| key.eq_ignore_ascii_case(self.key))
    }

    fn find(&self, keys: &[&str]) -> Option<&Self> {
        let mut children = self.children.iter();
        children.find_map(|it| it.is(keys).then_some(it).or_else(|| it.find(keys)))
    }

    /// The unit of this system's coordinates, in metres or radians.
    fn unit(&self) -> Option<f64> {
        self.children.iter().find_map(|child| match child {
            _ if child.is(&["UNIT", "LENGTHUNIT", "ANGLEUNIT"]) => child.first_number,
            _ if child.is(&["AXIS"]) => child.unit(),
            _ => None,
        })
    }
}

fn from_keywords(text: &str) -> Option<Found> {
    let value = |key: &str| {
        text.split(['\n', '\r']).find_map(|line| {
            let mut words = line.split_whitespace();
            let is_key = words.next()?.eq_ignore_ascii_case(key);
            words.next().filter(|_| is_key).map(str::to_uppercase)
        })
    };
    let unit = value("Units").unwrap_or_default();
    let plane = match (value("Projection")?.as_str(), metres_in(&unit)) {
        ("GEOGRAPHIC", _) => Ok(Plane::Geographic {
            degrees: if unit == "DS" { 1.0 / 3600.0 } else { 1.0 },
            ellipsoid: super::Ellipsoid::EARTH,
        }),
        ("UTM" | "STATEPLANE" | "TRANSVERSE", Some(metres)) => Ok(Plane::Local { metres }),
        (_, metres) => Err(metres),
    };
    Some((plane, value("Zunits").as_deref().and_then(metres_in)))
}
