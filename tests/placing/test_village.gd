@tool
extends "placing_case.gd"
## A designer's first hour, with nothing but the pointer and keys.

const RUNS = ["editor"]
const Palette = preload("res://tests/editing/palette.gd")
const SCENE = "res://scratch/first_village.tscn"
const HOUSE = "res://scratch/cottage.tscn"
const EVERYWHERE = Rect2(-1000, -1000, 2000, 2000)

var site
## What the scene held before the first step and after each.
var states = []


func test_a_village_is_built_undone_saved_and_opened():
	var house = box(Vector3(8, 5, 6), Vector3.ZERO)
	house.name = "Cottage"
	save_scene(house, HOUSE)
	house.free()
	var textures = Palette.write_set("res://scratch/village_set")
	await Drop.announce(self, textures + [HOUSE])
	await begin(SCENE)
	await select(terrain)
	await Palette.add(self, "Plants", "Bush")
	await key(KEY_B)
	# Its far pictures are no part of this, and take seconds in software.
	terrain.get_node("PlantedBush").impostors_enabled = false
	var road = add(TerrainPath.new())
	road.name = "Road"
	road.curve = Curve3D.new()
	site = on_ground(330, 310)
	note("the start")

	await drop_the_house()
	await look(site + Vector3(0, 110, 60), site)
	await select(terrain)
	await paint(textures)
	await plant()
	await choose("Ramp")
	var ends = [near(-40, 25), near(-10, 25)]
	await drag([ends[0][0], ends[1][0]])
	var middle = ends[0][1].lerp(ends[1][1], 0.5)
	check_near(terrain.get_height(middle), middle.y, 0.02, "on the ramp")
	note("a ramp")
	await key(KEY_B)
	await select(road)
	for x in [-50, 50]:
		var target = near(x, -12)
		await drag([target[0]])
		var point = road.to_global(road.curve.get_point_position(road.curve.point_count - 1))
		check_near(point, target[1], 0.05, "a point of the road")
		note("a point")

	for step in range(states.size() - 2, -1, -1):
		await undo()
		check(state() == states[step], "undone to step %d" % step)
	for step in range(1, states.size()):
		await redo()
		check(state() == states[step], "redone to step %d" % step)
	await key(KEY_S, true)
	await frames(3)
	EditorInterface.close_scene()
	await frames(2)
	await reopen(SCENE)
	level = terrain.owner
	check_eq(state(), states[-1], "opened again")
	await end()


func near(x, z):
	return aim(on_ground(site.x + x, site.z + z))


func layer_at(place):
	return terrain.get_ground_layer(place).resource_name


func trees():
	return terrain.get_node("PlantedBush").get_instances(EVERYWHERE)


func state():
	var places = []
	for index in 900:
		places.append(site + Vector3(index % 30 - 15, 0, floori(index / 30.0) - 15) * 4.0)
	var house = level.get_node_or_null("Cottage")
	return [
		str(house.position) if house else "",
		hash(terrain.get_heights(places)),
		hash(places.map(layer_at)),
		terrain.ground_layers.size(),
		hash(trees().map(func(it): return it.transform)),
		level.get_node("Road").curve.point_count,
	]


func note(what):
	check(states.is_empty() or state() != states[-1], what + " changes the scene")
	states.append(state())


func drop_the_house():
	await look(on_ground(0, 0) + Vector3.UP * 250, site)
	var target = aim(site)
	check(target[1].distance_to(camera.global_position) > 500.0, "it is 500 m away")
	await Drop.drop(self, [HOUSE], target[0])
	var foot = level.get_node("Cottage").global_position + Vector3.DOWN * 2.5
	check_near(foot, target[1], 0.05, "the house")
	note("the house")


func paint(textures):
	var first = near(-25, 5)
	var second = near(20, 10)
	await drag([Palette.place_of("Ground", "Sand")])
	setting("Size").value = 14.0
	setting("Strength").value = 100.0
	await drag([first[0], first[0], first[0] + Vector2.ONE])
	check_eq(layer_at(first[1]), "Sand", "the first paint")
	note("paint")
	await Drop.drop(self, textures, Palette.list("Ground").get_global_rect().get_center())
	check_eq(state()[2], states[-1][2], "the ground under a new layer")
	note("a layer")
	await drag([second[0], second[0], second[0] + Vector2.ONE])
	check_eq([layer_at(first[1]), layer_at(second[1])], ["Sand", "Bricks004"], "both paints")
	note("paint of the new layer")


func plant():
	await drag([Palette.place_of("Plants", "Bush")])
	setting("Size").value = 20.0
	await drag([near(10, 30)[0], near(40, 30)[0]])
	var count = trees().size()
	check(count > 5, "%d are planted" % count)
	note("planting")
	await choose("Erase")
	await drag([near(40, 30)[0]])
	check(trees().size() in range(1, count), "some are erased")
	note("erasing")
