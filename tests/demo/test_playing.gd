extends "res://tests/demo/demo_case.gd"

const RUNS = ["jolt"]
const Waters = preload("res://tests/water/waters.gd")


func test_the_island_is_kept_and_may_be_left_while_it_is_made():
	var saved = load("res://demo/scenes/island.gd").SAVED_MAP
	DirAccess.remove_absolute(saved)
	for i in 2:
		await hold(KEY_1 + demo.scene_names.find("island"))
	await until(func(): return demo.landscape.has_started, "the scene starts")
	check_eq(load(saved).get_size(), Vector2i(2048, 2048), "the saved map")
	check_eq(demo.landscape.terrain.height_field.layers.size(), 1, "layers")
	check(demo.landscape.player.position.y > 0.0, "the player starts on land")
	check(demo.landscape.terrain.get_height(Vector3(9000, 0, 0)) < -10.0, "sea all round")


func test_the_player_walks_jumps_and_flies_past_an_origin_shift():
	await check_player_stands()
	var player = demo.landscape.player
	var start = player.position
	await hold(KEY_W, 60)
	check_near(player.position.distance_to(start), 4.5, 1.0, "metres walked in a second")
	await hold(KEY_SPACE, 25)
	check(clearance() > 1.0, "the jump")
	await hold(KEY_F)
	await hold(KEY_SPACE, 60)
	check(clearance() > 30.0, "the climb")
	var origin = demo.landscape.shifter.origin
	player.position.y = 3000.0
	player.fly_speed = 4000.0
	await hold(KEY_W, 60)
	check(demo.landscape.shifter.origin != origin, "the origin has shifted")
	await hold(KEY_L)
	check(demo.landscape.terrain.debug_levels, "levels are shown")


func test_the_player_digs_and_turns_the_clock():
	await check_player_stands()
	var time = demo.landscape.daylight.time_of_day
	await hold(KEY_T, 40)
	check_near(demo.landscape.daylight.time_of_day, time + 1.0, 0.1, "the time")
	var player = demo.landscape.player
	var before = player.position.y
	player.camera.rotation.x = -1.55
	await hold(KEY_Q, 60)
	check_near(player.position.y, before - 1.5, 0.4, "the player drops into the pit")
	await hold(KEY_E, 30)
	check_near(clearance(), 0.0, 0.3, "and is not buried by a heap")


func test_the_player_swims_and_dives():
	await check_player_stands()
	var player = demo.landscape.player
	var lake = Waters.lake(player.water)
	check(lake.distance_to(player.position) < 3500.0, "there is deep water nearby")
	player.position = lake + Vector3.UP
	await physics_frames(200)
	check_near(player.camera.global_position.y - lake.y, 0.35, 0.1, "eyes above the water")
	await hold(KEY_C, 60)
	check(player.camera.global_position.y < lake.y - 0.5, "a dive")


func test_a_dropped_map_of_fractions_gets_a_likely_scale():
	var image = Image.create_empty(100, 100, false, Image.FORMAT_L8)
	image.fill_rect(Rect2i(40, 40, 20, 20), Color.WHITE)
	image.save_png(scratch_path("mesa.png"))
	get_window().files_dropped.emit([scratch_path("mesa.png")])
	await until(func(): return demo.landscape.has_started, "the scene starts")
	var field = demo.landscape.terrain.height_field
	check_near(field.get_height(Vector2(2000, 2000)), 480.0, 5.0, "the top")
	check_near(field.get_height(Vector2(500, 500)), 0.0, 5.0, "the plain")


func test_elevation_data_keeps_its_true_scale():
	var path = shared_file("N44W072.hgt")
	if path:
		get_window().files_dropped.emit([path])
		await check_player_stands()
		check_near(demo.landscape.player.position.y, 1908.0, 10.0, "the summit")


func test_a_file_that_is_no_map_is_named_and_the_demo_goes_on():
	expect_error("absent.png")
	get_window().files_dropped.emit([scratch_path("absent.png")])
	await check_player_stands()
	check("absent.png cannot be read" in demo.landscape.notice, "the notice")
