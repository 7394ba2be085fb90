extends "support/rendered_case.gd"
## Frame time, geometry and depth error beside the peers, with two ground layers and sun shadows.
##
## The peers' field is 2048 m across, and Terrain3D draws a plain beyond it. Ours is masked to the
## same square and plain, and reaches past the 4 km far plane, so both draw the same ground.
## HTerrain and the plane draw nothing beyond the square, which is in their favour.

const DepthError = preload("support/depth_error.gd")
const Player = preload("support/player.gd")

const RUNS = ["gl_compatibility", "forward_plus"]
const FRAME_TARGETS = {
	Products.TERRAIN3D: "<= 0.35", Products.LIGHTWEIGHT: "< 1", Products.HTERRAIN: "<= 0.7"
}


func bench_view_walking():
	await compare("walking")


func bench_view_summit():
	await compare("summit")


func bench_view_flight():
	await compare("flight")


func bench_ten_times_the_distance():
	for kilometres in [4, 40]:
		var terrain = Products.ours(scene, Scene.endless_field())
		terrain.view_distance = kilometres * 1000.0
		var rig = add_rig("%d km" % kilometres, scene.view("summit"), terrain)
		rig.camera.near = 0.25
		rig.camera.far = terrain.view_distance
	await time_rigs("view distance")
	report_ratio("view distance", "40 km", "4 km", "<= 1.5")


func bench_running_player():
	var players = []
	for title in ["without collision", "with collision"]:
		var terrain = Products.ours(scene, Scene.endless_field())
		var rig = add_rig(title, scene.view("walking"), terrain)
		# The camera stays, so that both rigs draw the same however far each player gets.
		var player = Player.new(terrain, rig.camera.position)
		rig.add_child(player)
		players.append(player)
	players[1].terrain.add_child(HeightCollision.new())
	players[1].collides = true
	await time_rigs("running player")
	check(players[1].is_above_ground(), "the player runs on the ground")
	report_ratio("running player", "with collision", "without collision", "<= 1.02")


func compare(view):
	var eye = scene.view(view)
	var peers = Products.peers()
	for product in [Products.OURS] + peers:
		var rig = add_rig(product, eye)
		rig.ground = Products.add(product, scene, rig.camera)
	await time_rigs(view)
	for peer in peers:
		report_ratio(view, Products.OURS, peer, FRAME_TARGETS.get(peer, ""))

	var depth_error = DepthError.new()
	add_child(depth_error)
	depth_error.aim(scene, rigs[Products.OURS])
	var figures = {}
	for product in rigs:
		# It has the default shader's geometry.
		if product != Products.LIGHTWEIGHT:
			figures[product] = await measure_geometry(view, product, depth_error)
	var targets = {
		"triangles": "<= 0.35",
		"depth error mean": "<= 0.7",
		"depth error 99th percentile": "<= 1",
	}
	for peer in figures.keys().slice(1):
		for figure in figures[peer]:
			var ratio = figures[Products.OURS][figure] / figures[peer][figure]
			var target = targets.get(figure, "") if peer == Products.TERRAIN3D else ""
			report("%s, ours / %s, %s" % [view, peer, figure], ratio, "x", target)


func measure_geometry(view, product, depth_error):
	activate(product)
	await frames(2)
	var name_of = "%s, %s, " % [view, product]
	var figures = {}
	var counted = {
		"triangles": Viewport.RENDER_INFO_PRIMITIVES_IN_FRAME,
		"draw calls": Viewport.RENDER_INFO_DRAW_CALLS_IN_FRAME,
	}
	for figure in counted:
		var counts = rigs[product].counts(counted[figure])
		# Compatibility counts the shadows' draw calls among the view's.
		report(name_of + figure + (" in view" if counts.y else " in all"), counts.x, "")
		if counts.y:
			report(name_of + figure + " in shadows", counts.y, "")
		figures[figure] = float(counts.x + counts.y)
	var errors = await depth_error.measure(rigs[product])
	check(median(errors) < 10.0, product + " draws the scene's ground")
	var depth = {
		"depth error mean": mean(errors),
		"depth error median": median(errors),
		"depth error 99th percentile": percentile(errors, 99),
	}
	for figure in depth:
		report(name_of + figure, depth[figure], "% of distance")
	depth.erase("depth error median")
	return figures.merged(depth)
