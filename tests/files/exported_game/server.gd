extends Node
## The main scene of a server that test_export.gd exports. It prints what its textures do.


func _ready():
	var report := {}
	for file in ["file.tscn", "built_in.scn", "resource.tscn", "scripted.tscn"]:
		var level: Node = load("res://levels/" + file).instantiate()
		var terrain: ClipmapTerrain = level.get_node("Terrain")
		if terrain.splat_map == null:
			terrain.splat_map = level.get_meta("picture")
		var green := GroundLayer.new()
		green.automatic = false
		terrain.add_ground_layer(GroundLayer.new())
		terrain.add_ground_layer(green)
		report[file] = terrain.get_ground_weights(Vector3.ZERO).get(green, 0.0)
		if file == "file.tscn":
			report["other texture"] = level.get_meta("picture").get_class()
		level.free()
	var terrain := ClipmapTerrain.new()
	terrain.height_field = HeightField.new()
	terrain.raise(Vector3.ZERO, 8.0, 1.0, load("res://levels/brush.tres"))
	report.brush = terrain.get_height(Vector3.ZERO)
	terrain.free()
	print("REPORT", JSON.stringify(report))
	get_tree().quit()
