extends "support/paced_case.gd"
## What collision adds to the main thread's frame, the physics engine's share included.

const RUNS = ["godot_physics", "jolt"]
const FRAMES = 60

var terrain = Scene.terrain(Scene.endless_field())


func bench_one_player():
	add_child(terrain)
	var cost = await costs([1], true)
	report("running player, collision and move_and_slide", cost[0], "ms a frame")
	report("running player, share of a frame at 60 Hz", cost[0] / STEP / 10.0, "%", "<= 2")


func bench_ten_times_the_bodies():
	add_child(terrain)
	var cost = await costs([20, 200], false)
	report("collision for 20 bodies", cost[0], "ms a frame")
	report("collision for 200 bodies", cost[1], "ms a frame")
	report("collision for 200 bodies / 20 bodies", cost[1] / cost[0], "x", "<= 11")


## For each count of bodies, the median over the rounds of a mean frame with collision, less one
## without. Means, because tiles are made in only some frames.
func costs(counts, collides):
	var found = counts.map(func(_count): return [])
	for turn in Scene.setting("BENCH_ROUNDS", 5):
		for i in counts.size():
			found[i].append(await cost_of(counts[i], collides, turn))
	return found.map(median)


func cost_of(count, collides, turn):
	var random = RandomNumberGenerator.new()
	random.seed = turn
	var players = []
	for i in count:
		var at = Vector3(random.randf_range(-4000, 4000), 0, random.randf_range(-4000, 4000))
		players.append(Player.new(terrain, at))
		add_child(players[-1])
	await physics_frames(2)
	var without = mean(await paced_frames(FRAMES))
	var collision = HeightCollision.new()
	terrain.add_child(collision)
	await until(collision.is_settled, "settled")
	for player in players:
		player.collides = collides
	var with = mean(await paced_frames(FRAMES))
	check(collision.get_tile_count() >= count, "each body has ground")
	check(players.all(func(player): return player.is_above_ground()), "none fell through")
	for node in players + [collision]:
		node.free()
	return with - without
