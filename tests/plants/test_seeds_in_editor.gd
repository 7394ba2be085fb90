@tool
extends "res://tests/support/editor_case.gd"

const RUNS = ["editor"]
const Garden = preload("garden.gd")
const SCENE = "res://scratch/seeds.tscn"


func add_scatter(settings):
	var scatter = Garden.scatter(terrain, settings.merged({radius = 5.0}))
	for node in [scatter, scatter.get_child(0)]:
		node.owner = terrain.owner
	await frames(2)
	return scatter


func seeds():
	return terrain.find_children("*", "TerrainScatter").map(func(it): return it.seed)


func test_a_new_or_duplicated_scatter_gets_a_free_seed_and_a_saved_one_keeps_its_own():
	await open(SCENE)
	await add_scatter({density = 2.0})
	await add_scatter({})
	var chosen = await add_scatter({seed = 7})
	await select(chosen)
	await key(KEY_D, true)
	await frames(2)
	var found = seeds()
	if check_eq(found.size(), 4, "scatters"):
		check_eq([found[0], found[2]], [0, 7], "the first of each pair")
		check(found.all(func(it): return found.count(it) == 1), "all differ: %s" % [found])
		terrain.find_children("*", "TerrainScatter")[3].seed = 7
	found = seeds()
	await close()
	await reopen(SCENE)
	check_eq(seeds(), found, "reopened, with twins that were meant")
	await close()
