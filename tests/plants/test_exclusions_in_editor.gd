@tool
extends "res://tests/support/test_case.gd"

const RUNS = ["editor"]
const Api = preload("res://tests/support/api.gd")


func test_an_exclusion_is_still_followed_after_the_library_is_reloaded():
	var terrain = ClipmapTerrain.new()
	terrain.view_distance = 100.0
	var house = MeshInstance3D.new()
	house.mesh = BoxMesh.new()
	house.scale = Vector3.ONE * 10.0
	var scatter = TerrainScatter.new()
	scatter.exclusions = [house]
	scatter.radius = 5.0
	scatter.add_child(house.duplicate())
	for node in [terrain, house, scatter]:
		add_child(node)
	await frames(3)
	var helpers = house.get_child_count(true)
	var extension = Api.ADDON.path_join("wandering_terrain.gdextension")
	check_eq(GDExtensionManager.reload_extension(extension), GDExtensionManager.LOAD_STATUS_OK)
	await frames(5)
	check_eq(house.get_child_count(true), helpers, "internal children")
	check_eq(scatter.call("get_transforms", Rect2(-4, -4, 8, 8)).size(), 0, "in the house")
	house.position.x = 30.0
	check(scatter.call("get_transforms", Rect2(-4, -4, 8, 8)).size() > 20, "where it stood")
