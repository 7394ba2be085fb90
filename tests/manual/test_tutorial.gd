extends "res://tests/support/test_case.gd"
## Plays the game of docs/tutorial.md by its keys.

const RUNS = ["headless"]
const Keys = preload("res://tests/support/keys.gd")
const Tutorial = preload("tutorial.gd")

var game
var terrain
var player


func start():
	game = Tutorial.build(plan.checkout.path_join("docs/tutorial.md"), "res://scratch", self)
	terrain = game.terrain
	player = game.get_node("Walker")
	await until(player.is_on_floor, "the player stands")


func stand_at(place):
	player.global_position = Vector3(place.x, terrain.get_height(place), place.z)


func nearest_tree():
	var from = player.global_position
	var trees = terrain.find_children("Trees").map(func(it): return it.find_instance(from, 100.0))
	var places = trees.filter(func(it): return it).map(func(it): return it.transform.origin)
	places.sort_custom(func(a, b): return a.distance_to(from) < b.distance_to(from))
	return places[0]


func hud():
	await frames(2)
	return game.get_node("Goal").text


func test_the_game_can_be_won_saved_and_loaded():
	await start()
	check_near(player.global_position, Vector3.ZERO, 0.3, "the start")
	var first_tree = nearest_tree()
	Keys.press(KEY_E)
	check("Wood: 0 of 5" in await hud(), "no tree is in reach")

	player.camera.rotation.x = -1.55
	for i in 3:
		Keys.press(KEY_Q)
	var pit = terrain.get_height(Vector3.ZERO)
	check_near(pit, -1.5, 0.2, "the pit")
	check_eq(terrain.get_ground_layer(Vector3.ZERO).resource_name, "Dirt", "its floor")
	for i in 5:
		stand_at(nearest_tree() + Vector3.RIGHT)
		Keys.press(KEY_E)
	check("Wood: 5 of 5" in await hud() and "Stones: 3 of 3" in await hud(), "all is gathered")

	stand_at(Vector3.ZERO)
	Keys.press(KEY_B)
	check("You win" not in await hud(), "the start is too low")
	var ring = range(16).map(func(i): return Vector3(200, 0, 0).rotated(Vector3.UP, i * TAU / 16))
	var hill = ring.filter(func(it): return terrain.get_height(it) > 25.0)[0]
	stand_at(hill)
	Keys.press(KEY_B)
	check("You win" in await hud(), "the beacon is lit")
	var beacon = terrain.get_node("Beacon").global_position
	game.get_node("OriginShifter").recenter(Vector3(2048, 0, 0))
	Keys.press(KEY_K)
	game.free()

	await start()
	check_eq(nearest_tree(), first_tree, "a new game has its trees")
	Keys.press(KEY_L)
	check_near(player.global_position * Vector3(1, 0, 1), hill, 0.5, "the loaded place")
	check("Wood: 5 of 5" in await hud() and "You win" in await hud(), "the loaded goal")
	check_near(terrain.get_node("Beacon").global_position, beacon, 0.01, "the loaded beacon")
	check_eq(terrain.get_height(Vector3.ZERO), pit, "the loaded pit")
	stand_at(Vector3.ZERO)
	check(nearest_tree().distance_to(first_tree) > 0.5, "the felled tree is gone")
	DirAccess.remove_absolute(game.get_node("SaveGame").PATH)
