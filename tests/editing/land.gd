@tool
extends RefCounted
## Ground layers for tests, and ways to read edits back without a renderer.

const Fields = preload("res://tests/support/fields.gd")
const Stage = preload("res://tests/support/stage.gd")

const COLORS = {
	grass = Color.GREEN,
	rock = Color.GRAY,
	sand = Color.YELLOW,
	snow = Color.SNOW,
	mud = Color.BROWN
}


## Only grass lies where nothing is painted. `known_by` is "name", "look" or "nothing". Whichever it
## is, tests tell the layers apart by a title that the add-on does not read.
static func layer(title, known_by = "look"):
	var made = GroundLayer.new()
	made.set_meta("title", title)
	made.automatic = title == "grass"
	if known_by == "name":
		made.resource_name = title
	elif known_by == "look":
		made.albedo_color = COLORS.get(title, Color.hex(title.hash() | 0xff))
	return made


static func layers(titles, known_by = "look"):
	return titles.map(func(title): return layer(title, known_by))


static func flat(parent, ground_layers = [], cell_size = 1.0):
	var terrain = Stage.terrain(parent, Fields.of([], cell_size))
	terrain.ground_layers = ground_layers
	return terrain


## For each index of a layer, the plants that it lets grow in `area`.
static func plants(terrain, area, count):
	var scatter = TerrainScatter.new()
	scatter.density = 4.0
	terrain.add_child(scatter)
	var found = []
	for index in count:
		scatter.ground_layer = index
		found.append(scatter.get_transforms(area))
	scatter.free()
	return found


## The index of the layer that shows most around `at`.
static func index_at(terrain, at):
	var count = terrain.ground_layers.size() if terrain.ground_layers else 5
	var sizes = plants(terrain, Rect2(at.x - 1, at.z - 1, 2, 2), count).map(len)
	return sizes.find(sizes.max())


static func title_at(terrain, at):
	return terrain.ground_layers[index_at(terrain, at)].get_meta("title")


## A hash of the bits of the heights within 40 m of the origin, holes included.
static func heights(terrain):
	var places = PackedVector3Array()
	for z in range(-80, 80):
		for x in range(-80, 80):
			places.append(Vector3(x, 0, z) / 2.0)
	return digest(terrain.get_heights(places).to_byte_array())


## For the title of each layer, a hash of where it shows within 40 m of the origin.
static func cover(terrain):
	var found = plants(terrain, Rect2(-40, -40, 80, 80), terrain.ground_layers.size())
	var hashes = {}
	for index in found.size():
		var places = PackedVector3Array(found[index].map(func(it): return it.origin))
		hashes[terrain.ground_layers[index].get_meta("title")] = digest(places.to_byte_array())
	return hashes


static func digest(bytes):
	return Marshalls.raw_to_base64(bytes).md5_text() if bytes else ""


## Saves `root` with all its children, and opens it again as a later run would.
static func reopened(case, root, file):
	for child in root.find_children("*", "", true, false):
		child.owner = root
	case.save_scene(root, case.scratch_path(file))
	return opened(case, case.scratch_path(file))


static func opened(parent, path):
	var root = ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE_DEEP).instantiate()
	parent.add_child(root)
	return root
