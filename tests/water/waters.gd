extends RefCounted
## Eroded worlds for tests, and the way to their water.

const Fields = preload("res://tests/support/fields.gd")
const Stage = preload("res://tests/support/stage.gd")


static func field():
	return Fields.of([Fields.noise_layer(130.0, 0.0005), ErosionLayer.new()])


## The water of a new terrain, which is its parent.
static func add(parent, height_field = field(), view_distance = 2000.0):
	var water = TerrainWater.new()
	Stage.terrain(parent, height_field, view_distance).add_child(water)
	return water


## A place on the surface in the middle of a river that is `depth` deep and runs on for 1 km.
static func river(water, depth = 1.0):
	var runs_on = func(it): return water.get_flow(it) and water.get_flow(drift(water, it, 1040))
	var at = find(water, func(it): return water.get_depth(it) > depth and runs_on.call(it))
	return drift(water, at, 40)


static func lake(water):
	return find(water, func(it): return water.get_depth(it) > 4.0)


static func find(water, holds):
	var random = RandomNumberGenerator.new()
	random.seed = 1
	for i in 200000:
		var at = Vector3(random.randf_range(-3000, 3000), 0, random.randf_range(-3000, 3000))
		if holds.call(at):
			return Vector3(at.x, water.get_surface_height(at), at.z)
	return Vector3.INF


static func drift(water, at, metres):
	for i in metres:
		at += water.get_flow(at).normalized()
	return Vector3(at.x, water.get_surface_height(at), at.z)
