extends "support/rendered_case.gd"
## The alpine world beside Terrain3D's demo, from walking height. Each has its sky, sun and plants.

const RUNS = ["gl_compatibility", "forward_plus"]
const ALPINE = "res://addons/wandering_terrain/worlds/alpine.tscn"
const DEMO = "res://addons/terrain_3d_demo/Demo.tscn"
const EYE_HEIGHT = 1.7


func bench_alpine_beside_the_demo():
	if not (Products.has_terrain3d() and FileAccess.file_exists(DEMO)):
		skip("TERRAIN3D and TERRAIN3D_DEMO are not set")
		return
	var world = load(ALPINE).instantiate()
	world.lends_walker = false
	var ours = bare_rig("alpine")
	ours.add_child(world)
	ours.camera.far = world.terrain.view_distance
	stand(ours.camera, world.start.transform, world.terrain)
	add_demo(bare_rig("Terrain3D demo"))
	await frames(3)
	for node in world.find_children("*", "Node3D"):
		if node.has_method("is_settled"):
			await until(node.is_settled, node.name)
	await time_rigs("showcase")
	report_ratio("showcase", "alpine", "Terrain3D demo", "<= 1")
	for title in rigs:
		activate(title)
		await frames(2)
		var counts = rigs[title].counts(Viewport.RENDER_INFO_PRIMITIVES_IN_FRAME)
		report("showcase, %s, triangles" % title, counts.x + counts.y, "")


func bare_rig(title):
	var rig = add_rig(title, Transform3D.IDENTITY)
	rig.camera.environment = null
	rig.sun.free()
	return rig


func stand(camera, start, ground):
	camera.transform = start
	camera.position.y = ground.get_height(start.origin) + EYE_HEIGHT


## Without its player and its interface.
func add_demo(rig):
	# It has been moved, so its scripts and files warn, which would fail the benchmark.
	Engine.print_error_messages = false
	var demo = load(DEMO).instantiate()
	var terrain = demo.get_node("Terrain3D")
	terrain.data_directory = DEMO.get_base_dir().path_join("data")
	terrain.free_editor_textures = false
	for node in [demo.get_node("Environment"), terrain]:
		demo.remove_child(node)
		node.owner = null
		rig.add_child(node)
	Engine.print_error_messages = true
	terrain.set_camera(rig.camera)
	stand(rig.camera, demo.get_node("Player").transform, terrain.data)
	demo.free()
	check(terrain.assets.get_texture_count() > 0, "the demo has its textures")
	if is_software():
		decompress(terrain.assets)


## Its BC7 textures would make a software rasteriser's frame several times as long.
func decompress(assets):
	var textures = []
	for asset in assets.texture_list:
		for role in ["albedo_texture", "normal_texture"]:
			var image = asset.get(role).get_image()
			image.decompress()
			textures.append([asset, role, ImageTexture.create_from_image(image)])
	# Their formats differ until the last is set.
	Engine.print_error_messages = false
	textures.map(func(it): it[0].set(it[1], it[2]))
	Engine.print_error_messages = true
