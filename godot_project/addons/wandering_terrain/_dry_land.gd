@tool
extends RefCounted
## Finds a place to start.

## Places that are tried, in a spiral that reaches 10 km.
const TRIES := 400


## The first dry, level ground around the global position [param from], or else the ground there.
static func find(terrain: ClipmapTerrain, water: TerrainWater, from: Vector3) -> Vector3:
	for i in TRIES:
		var spot := from + (Vector3.FORWARD.rotated(Vector3.UP, 2.4 * i) * i * i / 16.0).round()
		spot.y = terrain.get_height(spot)
		var is_wet := water != null and water.get_depth(spot) > 0.0
		if is_finite(spot.y) and not is_wet and terrain.get_normal(spot).y > 0.9:
			return spot
	return Vector3(from.x, terrain.get_height(from), from.z)
