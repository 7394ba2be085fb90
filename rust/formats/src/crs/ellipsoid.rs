//! Distances on the Earth, or on another body.

use libm::{hypot, pow, sincos};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Ellipsoid {
    /// At the equator, in metres.
    radius: f64,
    eccentricity_squared: f64,
}

impl Ellipsoid {
    /// WGS 84.
    pub const EARTH: Self = Self {
        radius: 6_378_137.0,
        eccentricity_squared: 0.006_694_379_990_14,
    };

    /// From its two radii. One of the Earth's size is the Earth, even where a projection such as
    /// Web Mercator takes it for a sphere.
    pub fn new((radius, polar): (f64, f64)) -> Self {
        if (radius / Self::EARTH.radius - 1.0).abs() < 0.01 {
            return Self::EARTH;
        }
        Self {
            radius,
            eccentricity_squared: 1.0 - (polar / radius) * (polar / radius),
        }
    }

    /// The metres that a step of longitude and latitude spans at a latitude, all in degrees.
    pub fn length(&self, [east, north]: [f64; 2], latitude: f64) -> f64 {
        let (sin, cos) = sincos(latitude.to_radians());
        let squash = 1.0 - self.eccentricity_squared * sin * sin;
        let parallel_radius = self.radius / squash.sqrt() * cos;
        let meridian_radius = self.radius * (1.0 - self.eccentricity_squared) / pow(squash, 1.5);
        hypot(
            east.to_radians() * parallel_radius,
            north.to_radians() * meridian_radius,
        )
    }

    /// The straight line between two places in radians. It also holds across a pole.
    pub fn chord(&self, from: (f64, f64), to: (f64, f64)) -> f64 {
        let [from, to] = [from, to].map(|(longitude, latitude)| {
            let (sin, cos) = sincos(latitude);
            let normal = self.radius / (1.0 - self.eccentricity_squared * sin * sin).sqrt();
            let up = normal * (1.0 - self.eccentricity_squared) * sin;
            [
                normal * cos * libm::cos(longitude),
                normal * cos * libm::sin(longitude),
                up,
            ]
        });
        hypot(hypot(from[0] - to[0], from[1] - to[1]), from[2] - to[2])
    }
}
