extends "res://tests/support/test_case.gd"
## Seeded sequences of edits, changes, saves and loads, against a model that is a list of edits.

const RUNS = ["headless"]
const Land = preload("land.gd")
const Shapers = preload("res://tests/support/shapers.gd")
## Vertices at every cell size, on and off the edges of tiles.
const SITES = [Vector3(0, 0, 0), Vector3(32, 0, -28), Vector3(-64, 0, 12), Vector3(9000, 0, 64)]
const STEPS = [
	"dig",
	"dig",
	"paint",
	"paint",
	"hole",
	"add_road",
	"change_cell_size",
	"dig_while_disabled",
	"reorder",
	"delete_layer",
	"add_layer",
	"save",
	"load_a_save",
	"send_back",
	"reopen",
	"relaunch"
]

var random = RandomNumberGenerator.new()
var terrain
var kept
## Each is a site, how many roads that had, a kind and a value.
var edits
## Each is a site, the points of a road and the title of its layer.
var roads
var deleted
var saves
var made


func pick(list):
	return list[random.randi() % list.size()]


func titles():
	return terrain.ground_layers.map(func(it): return it.get_meta("title"))


func roads_at(site):
	return roads.filter(func(it): return it[0] == site)


func note(site, kind, value):
	edits = edits + [[site, roads_at(site).size(), kind, value]]


func any_reference():
	return pick([kept, terrain.get_sculpt_layer()])


func dig():
	var site = pick(SITES)
	note(site, "dig", random.randf_range(-3, 3))
	terrain.raise(site, 7.0, edits[-1][3])


func paint():
	var site = pick(SITES)
	note(site, "paint", pick(titles()))
	terrain.paint(site, 12.0, titles().find(edits[-1][3]))


func hole():
	var site = pick(SITES)
	note(site, "hole", random.randf() < 0.5)
	terrain.set_hole(site + Vector3(0, 0, 16), 3.0, edits[-1][3])


func add_road():
	var site = pick(SITES)
	var way = Vector3.RIGHT.rotated(Vector3.UP, random.randf() * TAU) * 9.0
	roads.append([site, [site - way, site + way], pick(titles())])
	build(roads.size() - 1)


func build(index):
	var path = Shapers.path(terrain, roads[index][1])
	path.width = 12.0
	path.clear_plants = false
	path.priority = index
	path.ground_layer = titles().find(roads[index][2])
	if path.ground_layer < 0:
		roads[index][2] = "no layer"


func change_cell_size():
	terrain.height_field.cell_size = pick([0.5, 1.0, 2.0])


func dig_while_disabled():
	var layer = terrain.get_sculpt_layer()
	layer.enabled = false
	dig()
	layer.enabled = true


func reorder():
	var layers = terrain.ground_layers
	layers.push_front(layers.pop_at(random.randi() % layers.size()))


func delete_layer():
	var index = titles().find(pick(titles()))
	if titles()[index] != "grass":
		deleted.append(terrain.ground_layers.pop_at(index))


func add_layer():
	made += 1
	var layer = deleted.pop_back() if deleted and made % 2 else Land.layer(str(made), "name")
	terrain.ground_layers.insert(random.randi() % (titles().size() + 1), layer)


func save():
	var file = scratch_path("random_%d.edits" % saves.size())
	check_eq(any_reference().save_to_file(file), OK)
	saves.append([edits, file, any_reference().snapshot()])


func load_a_save():
	var chosen = pick(saves)
	edits = chosen[0]
	if random.randf() < 0.5:
		check_eq(any_reference().load_from_file(chosen[1]), OK)
	else:
		any_reference().restore(chosen[2])


## A site goes to a peer of any cell size, is cleared here, and comes back.
func send_back():
	var site = pick(SITES)
	var area = Rect2(site.x - 13, site.z - 13, 26, 34)
	var peer = Land.flat(self, Land.layers(titles(), "name"), pick([0.5, 1.0, 2.0]))
	peer.raise(site, 5.0, 9.0)
	check_eq(peer.get_sculpt_layer().apply_bytes(any_reference().to_bytes(area)), OK)
	any_reference().clear(area)
	check_eq(any_reference().apply_bytes(peer.get_sculpt_layer().to_bytes(area)), OK)
	peer.free()


func reopen():
	var closed = terrain
	terrain = Land.reopened(self, closed, "random.scn")
	kept = terrain.get_sculpt_layer()
	closed.free()


## A later run, whose script makes everything anew.
func relaunch():
	save()
	var layers = Land.layers(titles(), "name")
	layers.push_front(layers.pop_back())
	deleted = deleted.map(func(it): return Land.layer(it.get_meta("title"), "name"))
	terrain.free()
	terrain = Land.flat(self, layers, pick([0.5, 1.0, 2.0]))
	kept = terrain.get_sculpt_layer()
	var load_at = random.randi() % (roads.size() + 1)
	range(load_at).map(build)
	check_eq(kept.load_from_file(saves[-1][1]), OK)
	range(load_at, roads.size()).map(build)


func values(site, kind, only_uncovered):
	var own = edits.filter(func(it): return it[0] == site and it[2] == kind)
	own = own.filter(func(it): return not only_uncovered or it[1] == roads_at(site).size())
	return own.map(func(it): return it[3])


func agrees(site, what):
	var height = values(site, "dig", true).reduce(func(sum, it): return sum + it, 0.0)
	var is_open = ([false] + values(site, "hole", false))[-1]
	var lower = ["grass"] + roads_at(site).map(func(it): return it[2])
	var top = (lower + values(site, "paint", true))[-1]
	# Under a deleted layer lies one of the earlier ones.
	var allowed = [top] if top in titles() else lower + values(site, "paint", false)
	var title = Land.title_at(terrain, site)
	return (
		check_near(terrain.get_height(site), height, 1e-3, what)
		and check_eq(is_nan(terrain.get_height(site + Vector3(0, 0, 16))), is_open, what)
		and check(title in allowed, "%s: %s is not in %s" % [what, title, allowed])
	)


func test_no_edit_is_lost_doubled_or_moved():
	for random_seed in 6:
		random.seed = random_seed
		terrain = Land.flat(self, Land.layers(["grass", "rock", "sand"], "name"))
		kept = terrain.get_sculpt_layer()
		edits = []
		roads = []
		deleted = []
		saves = []
		made = 0
		save()
		for count in 60:
			var step = pick(STEPS)
			call(step)
			# Some steps follow one another with no query between them.
			var what = "seed %d, step %d, %s" % [random_seed, count, step]
			if random.randf() < 0.6 and not SITES.all(agrees.bind(what)):
				break
		terrain.free()
