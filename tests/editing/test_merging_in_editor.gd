@tool
extends "res://tests/support/editor_case.gd"

const RUNS = ["editor"]
const Garden = preload("res://tests/plants/garden.gd")
const Repository = preload("repository.gd")


func test_the_first_edits_of_two_branches_merge_on_a_terrain_without_a_field():
	var repository = Repository.new(scratch_path("team"))
	await open(repository.scene)
	var forest = Garden.scatter(terrain, {name = "Forest", density = 0.05, radius = 20.0})
	for node in [forest, forest.get_child(0)]:
		node.owner = terrain.owner
	await close()
	check(repository.commit(), "Git commits")
	var looks = []
	for side in 2:
		repository.branch("side%d" % side)
		await reopen(repository.scene)
		check_eq(terrain.height_field, null, "the base's field")
		Repository.edit(terrain, side)
		looks.append(Repository.look(terrain, side))
		await close()
		check(repository.commit(), "the branch has changes")
	check(repository.git("merge side0"), "a clean merge")
	await reopen(repository.scene)
	for side in 2:
		check_eq(Repository.look(terrain, side), looks[side], "site %d" % side)
	await close()
	check(repository.git("diff --exit-code"), "saving again changes nothing")
