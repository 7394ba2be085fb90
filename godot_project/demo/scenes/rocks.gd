extends "../landscape.gd"
## Pairs of the same rock, on level ground and on a hillside: plain on the left, and under a
## TerrainBlend on the right.

## Each pair's place in X and Z, then its rocks' radius and their distance from that place.
const PAIRS: Array[Vector4] = [
	Vector4(0.0, -17.5, 1.2, 3.6),
	Vector4(0.0, -14.6, 0.7, 1.0),
	Vector4(0.0, -26.0, 1.7, 2.8),
	Vector4(0.0, -36.0, 2.6, 5.0),
]
const FACETS := 26

@export var stone: Material

var _meshes: Array[ArrayMesh] = []


func _prepare_ground() -> void:
	for pair in PAIRS.size():
		_meshes.append(_rock(pair))


func _show_ground() -> void:
	for pair in PAIRS.size():
		for side: int in [-1, 1]:
			var rock := MeshInstance3D.new()
			rock.mesh = _meshes[pair]
			rock.material_override = stone
			rock.scale = Vector3(1.0, 1.05, 0.9) * PAIRS[pair].z
			var place := Vector3(PAIRS[pair].x + side * PAIRS[pair].w, 0.0, PAIRS[pair].y)
			place.y = terrain.get_height(place) - 0.05 * PAIRS[pair].z
			rock.position = place
			($Plain if side < 0 else $Blended).add_child(rock)
			rock.create_convex_collision(false)


## A ball with slices taken off and a little noise.
func _rock(number: int) -> ArrayMesh:
	var random := RandomNumberGenerator.new()
	random.seed = number + 3
	var cuts: Array[Plane] = []
	for i in FACETS:
		var way := Vector3(random.randfn(), random.randfn(), random.randfn()).normalized()
		cuts.append(Plane(way, random.randf_range(0.75, 1.05)))
	var noise := FastNoiseLite.new()
	noise.frequency = 1.4
	var ball := SphereMesh.new()
	ball.radius = 1.0
	ball.height = 2.0
	var arrays := ball.get_mesh_arrays()
	var surface := SurfaceTool.new()
	surface.begin(Mesh.PRIMITIVE_TRIANGLES)
	for way: Vector3 in arrays[Mesh.ARRAY_VERTEX]:
		var reach := 1.3
		for cut in cuts:
			reach = minf(reach, cut.d / maxf(cut.normal.dot(way), 0.01))
		surface.add_vertex((way * (reach + 0.05 * noise.get_noise_3dv(way))).snappedf(0.001))
	for index: int in arrays[Mesh.ARRAY_INDEX]:
		surface.add_index(index)
	surface.generate_normals()
	return surface.commit()
