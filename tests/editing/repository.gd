@tool
extends RefCounted
## A Git repository with one scene in it, and the edits that two branches make there.

const Land = preload("land.gd")
const SITES = [Vector3(40, 0, 40), Vector3(1040, 0, 40)]
const SETTINGS = [
	"user.name=Test",
	"user.email=test@example.invalid",
	"commit.gpgsign=false",
	"core.hooksPath=none",
]

var scene
var _folder
var _line_ends


func _init(path, has_crlf = false):
	DirAccess.make_dir_recursive_absolute(path)
	scene = path.path_join("level.tscn")
	_folder = ProjectSettings.globalize_path(path)
	_line_ends = "core.autocrlf=%s" % has_crlf
	git("init --initial-branch=base")


## Whether it succeeded. It names its own .git, so it cannot reach a repository further up.
func git(command, output = []):
	var words = ["-C", _folder, "--git-dir=.git", "--work-tree=.", "-c", _line_ends]
	for setting in SETTINGS:
		words.append_array(["-c", setting])
	return OS.execute("git", words + Array(command.split(" ")), output, true) == 0


func commit():
	return git("add level.tscn") and git("commit --message=edits")


func branch(title):
	return git("checkout -b %s base" % title)


## Every kind of edit, with another ground layer at each site.
static func edit(terrain, side):
	var at = SITES[side]
	terrain.raise(at, 12.0, 3.0 + side)
	terrain.paint(at, 6.0, 1 + side)
	terrain.set_hole(at + Vector3(8, 0, 0), 1.5)
	terrain.tint(at + Vector3(0, 0, 8), 4.0, [Color.RED, Color.BLUE][side])
	terrain.wet(at + Vector3(0, 0, -8), 4.0, 1.0)
	var forest = terrain.get_node("Forest")
	forest.remove_instance(forest.get_instances(Rect2(at.x - 12, at.z - 12, 24, 24))[0].id)
	forest.add_instance(forest.get_child(0), Transform3D(Basis(), at + Vector3(3, 9, 3)))


## The heights, colours and plants around a site.
static func look(terrain, side):
	var corner = Vector2(SITES[side].x - 12, SITES[side].z - 12)
	var plants = terrain.get_node("Forest").get_instances(Rect2(corner, Vector2(24, 24)))
	var ids = PackedInt64Array(plants.map(func(it): return it.id))
	ids.sort()
	return {
		heights = Land.digest(terrain.bake_image(corner, Vector2i(24, 24), 1.0).get_data()),
		colors = Land.digest(terrain.bake_color_image(corner, Vector2i(24, 24), 1.0).get_data()),
		plants = Land.digest(ids.to_byte_array()),
	}
