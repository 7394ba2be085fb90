extends RefCounted
## Sets each product up with the same scene, leaving every other setting at its default.

const Scene = preload("scene.gd")

const OURS = "ours"
const TERRAIN3D = "Terrain3D"
const LIGHTWEIGHT = "Terrain3D lightweight"
const HTERRAIN = "HTerrain"
const PLANE = "plane"

const TERRAIN3D_FOLDER = "res://addons/terrain_3d/"
const HTERRAIN_FOLDER = "res://addons/zylann.hterrain/"
const PLANE_CELLS = 512


static func has_terrain3d() -> bool:
	var extension := TERRAIN3D_FOLDER + "terrain.gdextension"
	if not ClassDB.class_exists("Terrain3D") and FileAccess.file_exists(extension):
		GDExtensionManager.load_extension(extension)
	return ClassDB.class_exists("Terrain3D")


## Those that are installed, or those that `BENCH_PEERS` lists, with commas between.
static func peers() -> Array:
	var found := [TERRAIN3D, LIGHTWEIGHT] if has_terrain3d() else [PLANE]
	if FileAccess.file_exists(HTERRAIN_FOLDER + "hterrain.gd"):
		found.append(HTERRAIN)
	if not OS.has_environment("BENCH_PEERS"):
		return found
	var wanted := Array(OS.get_environment("BENCH_PEERS").split(",", false))
	return wanted.filter(func(peer: String) -> bool: return peer in found or peer == PLANE)


## Adds the product beside `camera`.
static func add(product: String, scene: Scene, camera: Camera3D) -> Node3D:
	if product in [TERRAIN3D, LIGHTWEIGHT]:
		return _textured_terrain3d(scene, camera, product == LIGHTWEIGHT)
	var node: Node3D
	match product:
		OURS:
			node = ours(scene, Scene.finite_field())
		HTERRAIN:
			node = _hterrain(scene)
		PLANE:
			node = _plane(scene)
	camera.add_sibling(node)
	return node


static func ours(scene: Scene, field: HeightField) -> ClipmapTerrain:
	var terrain := Scene.terrain(field)
	terrain.add_ground_layer(ground_layer(scene.grass))
	var rock := ground_layer(scene.rock)
	rock.min_slope = Scene.ROCK_SLOPE
	terrain.add_ground_layer(rock)
	return terrain


static func ground_layer(textures: Dictionary) -> GroundLayer:
	var layer := GroundLayer.new()
	layer.albedo_texture = textures.albedo
	layer.normal_texture = textures.normal
	layer.height_texture = textures.height
	layer.tile_size = Scene.TILE_SIZE
	return layer


## An untextured Terrain3D beside `camera`. `heights` is `Scene.SIZE` samples each way.
static func terrain3d(heights: Image, camera: Camera3D) -> Node3D:
	var terrain: Node3D = ClassDB.instantiate("Terrain3D")
	terrain.free_editor_textures = false
	# It calls a deprecated method here, and a warning would fail the benchmark.
	Engine.print_error_messages = false
	camera.add_sibling(terrain)
	Engine.print_error_messages = true
	terrain.set_camera(camera)
	# As in its own example. With smaller regions its outer rings index past the end of a uniform
	# array, which crashes Mesa's software Vulkan driver.
	terrain.region_size = 1024
	terrain.data.import_images([heights, null, null], Vector3(-1, 0, -1) * Scene.SIZE / 2, 0, 1)
	return terrain


static func _textured_terrain3d(scene: Scene, camera: Camera3D, lightweight: bool) -> Node3D:
	var terrain := terrain3d(scene.heights.get_region(Rect2i(0, 0, Scene.SIZE, Scene.SIZE)), camera)
	for slot in 2:
		var textures: Dictionary = [scene.rock, scene.grass][slot]
		var asset: Resource = ClassDB.instantiate("Terrain3DTextureAsset")
		asset.albedo_texture = textures.albedo
		asset.normal_texture = textures.normal
		# Its shader halves this.
		asset.uv_scale = 2.0 / Scene.TILE_SIZE
		terrain.assets.set_texture(slot, asset)
	terrain.material.show_checkered = false
	terrain.material.auto_shader = true
	if lightweight:
		var shader := load(TERRAIN3D_FOLDER + "extras/shaders/lightweight.gdshader")
		terrain.material.shader_override = shader
		terrain.material.shader_override_enabled = true
	# Rock by slope alone, as in the other products.
	terrain.material.set_shader_param("auto_height_reduction", 0.0)
	return terrain


static func _hterrain(scene: Scene) -> Node3D:
	var data: Resource = load(HTERRAIN_FOLDER + "hterrain_data.gd").new()
	data.resize(Scene.SIZE + 1)
	var normals := _normals(scene)
	var maps := {
		data.CHANNEL_HEIGHT: scene.heights.duplicate(),
		data.CHANNEL_NORMAL: normals,
		data.CHANNEL_SPLAT: _splat(normals),
	}
	for channel: int in maps:
		var image: Image = data.get_image(channel)
		maps[channel].convert(image.get_format())
		image.copy_from(maps[channel])
		data.notify_region_change(Rect2i(Vector2i.ZERO, image.get_size()), channel)
	var textures: Resource = load(HTERRAIN_FOLDER + "hterrain_texture_set.gd").new()
	for layer: Dictionary in [scene.grass, scene.rock]:
		var slot: int = textures.insert_slot(-1)
		textures.set_texture(slot, textures.TYPE_ALBEDO_BUMP, layer.albedo)
		textures.set_texture(slot, textures.TYPE_NORMAL_ROUGHNESS, layer.normal)
	var terrain: Node3D = load(HTERRAIN_FOLDER + "hterrain.gd").new()
	terrain.set_collision_enabled(false)
	terrain.position = Vector3(-1, 0, -1) * Scene.SIZE / 2
	# Its default shader has no normal maps.
	terrain.set_shader_type(terrain.SHADER_CLASSIC4)
	terrain.set_data(data)
	terrain.set_texture_set(textures)
	terrain.set_shader_param("u_ground_uv_scale_per_texture", Vector4.ONE * Scene.TILE_SIZE)
	return terrain


static func _plane(scene: Scene) -> Node3D:
	var mesh := PlaneMesh.new()
	mesh.size = Vector2.ONE * Scene.SIZE
	mesh.subdivide_width = PLANE_CELLS - 1
	mesh.subdivide_depth = PLANE_CELLS - 1
	var material := ShaderMaterial.new()
	material.shader = preload("plane.gdshader")
	var uniforms := {
		"heights": ImageTexture.create_from_image(scene.heights),
		"normals": ImageTexture.create_from_image(_normals(scene)),
		"grass": scene.grass.albedo,
		"grass_normal": scene.grass.normal,
		"rock": scene.rock.albedo,
		"rock_normal": scene.rock.normal,
		"tile_size": Scene.TILE_SIZE,
		"rock_slope": Scene.ROCK_SLOPE,
	}
	for uniform: String in uniforms:
		material.set_shader_parameter(uniform, uniforms[uniform])
	var node := MeshInstance3D.new()
	node.mesh = mesh
	node.material_override = material
	node.extra_cull_margin = Scene.AMPLITUDE
	return node


## Red is +X, green -Z and blue up.
static func _normals(scene: Scene) -> Image:
	var normals: Image = scene.heights.duplicate()
	normals.bump_map_to_normal_map(1.0)
	return normals


static func _splat(normals: Image) -> Image:
	var splat := Image.create_empty(513, 513, false, Image.FORMAT_RGBA8)
	for z in splat.get_height():
		for x in splat.get_width():
			var slope := rad_to_deg(acos(normals.get_pixel(x * 4, z * 4).b * 2.0 - 1.0))
			var rock := smoothstep(-4.0, 4.0, slope - Scene.ROCK_SLOPE)
			splat.set_pixel(x, z, Color(1.0 - rock, rock, 0, 0))
	splat.resize(normals.get_width(), normals.get_height())
	return splat
