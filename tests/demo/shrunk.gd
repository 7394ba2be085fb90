extends RefCounted
## A whole world takes the software driver half a minute.


static func shrink(scene):
	for terrain in scene.find_children("*", "ClipmapTerrain"):
		terrain.view_distance = 600.0
		terrain.resolution = 64
	for scatter in scene.find_children("*", "TerrainScatter"):
		scatter.radius = minf(scatter.radius / 4.0, 40.0)
		scatter.impostors_enabled = false
