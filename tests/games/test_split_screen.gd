extends "res://tests/support/test_case.gd"
## Several terrains at once must each look as they would alone.

const RUNS = ["gl_compatibility", "forward_plus"]
const Fields = preload("res://tests/support/fields.gd")
const Stage = preload("res://tests/support/stage.gd")
const SPOTS = [Vector2(0, 0), Vector2(3000, -2500)]

var field = Fields.of([Fields.noise_layer(60.0, 0.004)])


func test_each_player_gets_the_detail_and_the_shadows_of_a_single_player():
	var players = [add_player(0), add_player(1)]
	var together = [await look(players[0]), await look(players[1])]
	for i in 2:
		players[1 - i].terrain.hide()
		check_eq(Stage.changed_pixels(together[i], await look(players[i])), 0, "player %d" % i)
		players[1 - i].terrain.show()
		keep_picture(together[i], "split_screen_%d" % i)

	players[1].sun.shadow_enabled = false
	check(Stage.changed_pixels(together[1], await look(players[1])) > 200, "there were shadows")
	players[1].sun.shadow_enabled = true
	players[1].terrain.target = players[0].camera
	check(Stage.changed_pixels(together[1], await look(players[1])) > 200, "there was detail")


func test_one_collision_node_carries_both_players():
	var players = [add_player(0), add_player(1)]
	players[0].terrain.add_child(HeightCollision.new())
	for player in players:
		var body = CharacterBody3D.new()
		body.add_child(CollisionShape3D.new())
		body.get_child(0).shape = SphereShape3D.new()
		body.position = player.camera.position
		add_child(body)
		await physics_frames(2)
		var hit = body.move_and_collide(Vector3.DOWN * 20.0)
		if check(hit != null, "the body lands"):
			var at = hit.get_position()
			check_near(at.y, player.terrain.get_height(at), 0.1, "on its own terrain")


func test_a_second_terrain_in_the_world_leaves_the_first_as_it_was():
	var player = add_player(0)
	var alone = await look(player)
	var other = Stage.terrain(self, Fields.flat(), 500.0)
	other.position.y = -500.0
	other.layers = player.terrain.layers
	other.target = player.camera
	other.flat_shading = true
	other.add_ground_layer(GroundLayer.new())
	other.ground_layers[0].albedo_color = Color.RED
	await until(other.is_settled, "the other terrain is drawn")
	check_eq(Stage.changed_pixels(alone, await look(player)), 0, "with another below it")
	other.position.y = player.camera.position.y - 1.0
	var below = (await look(player)).get_pixel(80, 85)
	check(below.r > below.g + 0.1, "the other terrain has its own ground and height")
	other.free()
	check_eq(Stage.changed_pixels(alone, await look(player)), 0, "once it has gone")


## A viewport with a terrain and a sun on a visual layer of its own.
func add_player(index):
	var view = SubViewport.new()
	view.size = Vector2i(160, 90)
	view.render_target_update_mode = SubViewport.UPDATE_DISABLED
	add_child(view)
	var mine = 2 << index
	var camera = Stage.camera(view)
	camera.cull_mask = 1 | mine
	var terrain = Stage.terrain(self, field, 6000.0)
	terrain.resolution = 64
	terrain.layers = mine
	terrain.target = camera
	terrain.add_ground_layer(GroundLayer.new())
	var sun = Stage.sun(self, Vector3(-15, 70, 0))
	sun.shadow_enabled = true
	sun.directional_shadow_max_distance = 300.0
	sun.layers = mine
	sun.shadow_caster_mask = 1 | mine
	Stage.stand(camera, terrain, SPOTS[index], 10.0)
	camera.rotation_degrees.x = -20.0
	return {view = view, camera = camera, terrain = terrain, sun = sun}


func look(player):
	await frames(2)
	await until(player.terrain.is_settled, "the ground is drawn")
	player.view.render_target_update_mode = SubViewport.UPDATE_ONCE
	return await picture(player.view)
