extends "res://tests/meshes/navigation_case.gd"

const RUNS = ["jolt"]

var scene
var chaser


func set_up():
	scene = load("res://demo/scenes/chase.tscn").instantiate()
	add_child(scene)
	chaser = scene.get_node("Chaser")
	await until(func(): return scene.has_started, "the scene starts")
	await until(chaser.navigation.is_settled, "the first bake")


## Puts the player as near to `offset` from their place as an agent could walk.
func flee(offset):
	var from = scene.player.position - scene.terrain.position
	var goal = on_ground(scene.terrain, from.x + offset.x, from.z + offset.y)
	var place = path_between(scene.player.position, goal)[-1] - scene.terrain.position
	scene.place_player(Vector3(place.x, 0.1, place.z), Vector2.ZERO)


func check_it_runs_up_to_the_player():
	var last = chaser.position - scene.terrain.position
	var longest_step = 0.0
	for tick in 1500:
		# Ticks take no time here, and the map is rebuilt on another thread.
		if not chaser.navigation.is_usable():
			OS.delay_msec(1)
		await physics_frames(1)
		var place = chaser.position - scene.terrain.position
		longest_step = maxf(longest_step, place.distance_to(last))
		last = place
		if chaser.position.distance_to(scene.player.position) < 4.0:
			break
	check_near(chaser.position, scene.player.position, 4.0, "it catches up")
	check(longest_step < 0.2, "it neither jumps nor climbs a cliff: %s m in a tick" % longest_step)


func test_the_demos_agent_keeps_up_with_the_player_across_origin_shifts():
	await set_up()
	scene.shifter.distance = 64
	for leg in 10:
		await check_it_runs_up_to_the_player()
		await until(chaser.navigation.is_settled, "the bake")
		flee(Vector2(30, -10))
	check(scene.shifter.origin.x >= 256, "the origin has shifted")


func test_an_agent_that_is_left_behind_comes_back():
	await set_up()
	scene.place_player(Vector3(50000, 0.1, 0), Vector2.ZERO)
	await until(
		func(): return chaser.position.distance_to(scene.player.position) < 48, "it appears"
	)
	await check_it_runs_up_to_the_player()
