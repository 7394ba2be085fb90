extends Node3D
## What the manual's examples may take for granted.

const Fields = preload("res://tests/support/fields.gd")

var layer: HeightMapLayer = Fields.map_layer([[0.0, 1.0], [2.0, 3.0]])
var field: HeightField = Fields.of([Fields.noise_layer(), layer])
var terrain := ClipmapTerrain.new()
var collision := HeightCollision.new()
var player := CharacterBody3D.new()
var camera := Camera3D.new()
var destination := Vector3(5000, 0, -3000)
var waypoint := Vector3(10, 0, 10)
var impact := Vector3(20, 0, 20)


func _init():
	terrain.height_field = field
	terrain.add_child(collision)
	player.add_child(camera)
	var nodes = {Terrain = terrain, Player = player, OriginShifter = OriginShifter.new()}
	for title in nodes:
		nodes[title].name = title
		add_child(nodes[title])
